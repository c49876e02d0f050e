"""`chcore mkfs`, `fsck` and `extract`."""

import fcntl
import lzma
import os
import random
from pathlib import Path

import pytest

from harness import chcore, run

GIB = 1 << 30


def describe(folder):
    """All that an image keeps of each file, apart from the bytes of large ones."""
    found = {}
    for path in folder.rglob("*"):
        status = path.stat()
        facts = [status.st_mode, status.st_mtime_ns]
        if path.is_file():
            facts += [status.st_size, status.st_nlink, status.st_size < GIB and path.read_bytes()]
        found[path.relative_to(folder)] = facts
    return found


def read_at(path, offset, size):
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(size)


def assert_refused(result, reason, status=1):
    assert result.status == status, result
    assert reason in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr


def test_a_tree_comes_back_as_it_went_in(tmp_path):
    source, image = tmp_path / "source", tmp_path / "disk.img"
    (source / "a b" / "grüß").mkdir(parents=True)
    (source / ("n" * 255)).touch(0o600)
    (source / "a b" / "large").write_bytes(random.Random(1).randbytes(5_000_001) + bytes(9000))
    os.link(source / "a b" / "large", source / "linked")
    with (source / "sparse").open("wb") as file:
        file.seek(5 * GIB)
        file.write(b"far")
    chcore("mkfs", image, "--size", "16M", "--from", source).check()
    assert "clean, 5 files and directories" in chcore("fsck", image).check().stdout
    chcore("extract", image, tmp_path / "out").check()
    assert describe(tmp_path / "out") == describe(source)
    assert read_at(tmp_path / "out" / "sparse", 5 * GIB - 1, 9) == b"\0far"

    (tmp_path / "out" / "linked").write_text("mine")
    assert_refused(chcore("extract", image, tmp_path / "out"), "File exists")
    assert (tmp_path / "out" / "linked").read_text() == "mine"


@pytest.mark.parametrize(("mask", "modes"), [(0, [0o775, 0o664]), (0o027, [0o750, 0o640])])
def test_extract_obeys_the_umask_and_never_lets_all_write(tmp_path, mask, modes):
    names = ["folder", "folder/file"]
    (tmp_path / "in" / "folder").mkdir(parents=True)
    (tmp_path / "in" / "folder" / "file").touch()
    for name, mode in zip(names, [0o777, 0o666]):
        (tmp_path / "in" / name).chmod(mode)
    chcore("mkfs", tmp_path / "disk.img", "--size", "1M", "--from", tmp_path / "in").check()
    (tmp_path / "out").mkdir()
    before = os.umask(mask)
    try:
        chcore("extract", tmp_path / "disk.img", tmp_path / "out").check()
    finally:
        os.umask(before)
    assert [(tmp_path / "out" / name).stat().st_mode & 0o777 for name in names] == modes


def test_mkfs_replaces_a_file_only_when_told_and_only_with_a_whole_image(tmp_path):
    source, image = tmp_path / "source", tmp_path / "disk.img"
    source.mkdir()
    image.write_text("precious")
    assert_refused(chcore("mkfs", image), "--force")
    assert_refused(chcore("mkfs", image, "--size", "4K"), "from 1M to 256G", status=2)
    (source / "large").write_bytes(b"x" * (2 << 20))
    forced = ["mkfs", image, "--force", "--from", source]
    assert_refused(chcore(*forced, "--size", "1M"), "large does not fit")
    (source / "a").symlink_to("large")
    assert_refused(chcore(*forced), "symbolic link")
    with image.open() as holder:
        fcntl.flock(holder, fcntl.LOCK_EX)
        assert_refused(chcore("mkfs", image, "--force"), "is in use")
        assert_refused(chcore("fsck", image), "is in use")
    assert image.read_text() == "precious"
    assert sorted(tmp_path.iterdir()) == [image, source]
    chcore("mkfs", image, "--force", "--size", "256G").check()
    chcore("fsck", image).check()


def test_what_is_no_image_is_refused(tmp_path):
    image = tmp_path / "disk.img"
    assert_refused(chcore("fsck", image), "No such file")
    assert_refused(chcore("fsck", tmp_path), "not a regular file")
    image.write_text("text")
    assert_refused(chcore("extract", image, tmp_path / "out"), "not a ChCore file system")
    assert not (tmp_path / "out").exists()


@pytest.fixture
def version_1(tmp_path):
    """An image from the first release. Never make it anew: that it stays the same is the test.

    `settled` is in its home blocks. The rest is only in the log, as is an open file without a name.
    """
    image = tmp_path / "disk.img"
    image.write_bytes(lzma.decompress(Path(__file__).with_name("version-1.img.xz").read_bytes()))
    return image


def test_the_host_opens_an_image_of_version_1(version_1, tmp_path):
    before = version_1.read_bytes()
    chcore("extract", version_1, tmp_path / "out").check()
    out = tmp_path / "out"
    assert sorted(path.name for path in out.iterdir()) == ["logged", "settled"]
    assert (out / "logged" / "note").read_text() == "in the log\n"
    assert (out / "logged" / "note").stat().st_mode & 0o777 == 0o640
    assert (out / "logged" / "note").stat().st_mtime_ns == 1_234_567_890_123_456_789
    assert (out / "logged" / "link").samefile(out / "settled" / ("n" * 255))
    for offset in (0, 1 << 20, 1 << 30, 1 << 33):
        assert read_at(out / "settled" / "sparse", offset, 4) == b"mark"
    assert version_1.read_bytes() == before


def test_the_server_opens_an_image_of_version_1(version_1):
    result = run("cat /data/logged/note && rm -r /data/settled", options=["--disk", version_1])
    assert result.check().stdout == "in the log\n"
    assert "clean, 3 files" in chcore("fsck", version_1).check().stdout
