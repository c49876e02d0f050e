"""What `--add` puts in the guest, and what it refuses because the guest would not see it."""

import re

import pytest

from chcore_tools.base.errors import UsageError
from chcore_tools.binaries import cpio
from chcore_tools.emulator import guest_files
from harness import ROOT, chcore

MEMORY = 1 << 20


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site" / "empty").mkdir(parents=True)
    (tmp_path / "assets" / "css").mkdir(parents=True)
    (tmp_path / "assets" / "css" / "page.css").write_text("styled")
    for name in ("linked", "twice"):
        (tmp_path / "site" / name).symlink_to("../assets")
    return tmp_path / "site"


def test_linked_and_empty_folders_arrive(site):
    added = guest_files.collect([f"{site}:/www", f"{site}/empty:/tmp/spool"], MEMORY)
    assert added.files == {
        f"/www/{name}/css/page.css": cpio.File(b"styled") for name in ("linked", "twice")
    }
    archive = cpio.archive(added.files, added.folders)
    assert b"www/empty\0" in archive
    assert archive.index(b"tmp\0") < archive.index(b"tmp/spool\0")


@pytest.mark.parametrize(("target", "reason"), [("..", "link back"), ("gone", "cannot read")])
def test_a_link_that_leads_round_or_nowhere_is_refused(site, target, reason):
    (site / "empty" / "link").symlink_to(target)
    with pytest.raises(UsageError, match=reason):
        guest_files.collect([f"{site}:/www"], MEMORY)


@pytest.mark.parametrize(
    ("guest", "reason"),
    [
        ("/data/note", "the disk would hide it"),
        ("//x/../data/", "the disk would hide it"),
        ("/tmp", "that is a directory"),
        ("/dev", "that is a directory"),
        ("/dev/null/x", "/dev/null is a device"),
        ("/" + "ü" * 128, "a name may have 255 bytes"),
        ("/tmp" + "/a" * 510, "a path may have 1023 bytes"),
    ],
)
def test_what_the_guest_would_not_see_is_refused(guest, reason):
    with pytest.raises(UsageError, match=reason):
        guest_files.collect([f"{__file__}:{guest}"], MEMORY, has_disk=True)


def test_no_device_of_the_guest_can_be_replaced():
    devices = re.findall(r'"(dev/\w+)"', (ROOT / "libc/files/boot_image.c").read_text())
    assert devices
    for device in devices:
        with pytest.raises(UsageError, match="is a device"):
            guest_files.collect([f"{__file__}:/{device}"], MEMORY)


def test_data_takes_files_only_without_a_disk(tmp_path):
    assert "/data/note" in guest_files.collect([f"{__file__}:/data/note"], MEMORY).files
    (tmp_path / "disk.img").write_bytes(bytes(4096))
    options = ["--disk", tmp_path / "disk.img", "--add", f"{__file__}:/data/note", "-c", "true"]
    result = chcore("run", *options, "--timeout", 30)
    assert (result.status, "the disk would hide it" in result.stderr) == (2, True)


def test_commands_do_not_replace_an_added_file():
    result = chcore("run", "--add", f"{__file__}:/etc/commands", "-c", "true", "--timeout", 30)
    assert (result.status, "/etc/commands" in result.stderr) == (2, True)


def test_a_first_process_that_is_no_program_is_refused(tmp_path):
    (tmp_path / "text").write_text("not a program\n")
    result = chcore(
        "run", "--accel", "tcg", "--add", f"{tmp_path / 'text'}:/bin/procmgr", "-c", "true"
    )
    assert result.status != 0
    assert "the added /bin/procmgr is not a valid ELF file" in result.stderr
