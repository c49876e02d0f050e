"""/tmp and /data, as programs and the shell's commands see them."""

import functools
import hashlib
import random

import pytest

from harness import (
    ROOT,
    case_names,
    chcore,
    compile_program,
    guest_cases,
    parse_cases,
    run,
    run_each,
)

test_in_tmp = guest_cases("files", "cd /tmp; files", timeout=240)


def new_image(folder, *options):
    chcore("mkfs", folder / "disk.img", "--size", "8M", *options).check()
    return folder / "disk.img"


def extracted(image):
    chcore("extract", image, image.parent / "out").check()
    return image.parent / "out"


@pytest.mark.soak
def test_in_data_from_a_domain(tmp_path):
    image = new_image(tmp_path)
    result = run("cd /data; lift files", programs=["files"], options=["--disk", image]).check()
    assert parse_cases(result.stdout) == dict.fromkeys(case_names(ROOT / "tests/guest/files"))
    assert (extracted(image) / "shared").read_text() == "parent child again child "


def test_a_program_on_the_disk_runs_and_its_crash_has_a_backtrace(tmp_path):
    (tmp_path / "files").mkdir()
    source = "__attribute__((noipa)) void fall(int *p) { *p = 1; } int main(void) { fall(0); }"
    compile_program(tmp_path / "files", "crasher", source)
    image = new_image(tmp_path, "--from", tmp_path / "files")
    result = run("/data/crasher", options=["--disk", image])
    assert result.status == 128 + 11
    assert "(fall+0x" in result.stderr


@pytest.mark.parametrize("ending", ["true", "poweroff"])
def test_power_off_syncs(tmp_path, ending):
    image = new_image(tmp_path)
    run(f"echo kept > /data/note; {ending}", options=["--disk", image]).check()
    assert (extracted(image) / "note").read_text() == "kept\n"


def test_changes_are_synced_within_seconds_and_outlive_the_servers(tmp_path):
    script = """echo late > /data/a; sleep 7; kill fs; ls /data
        kill virtio-blk; echo lost > /data/b; sync; cat /data/a"""
    assert run(script, options=["--disk", new_image(tmp_path)]).lines[-1] == "late"


@pytest.mark.parametrize(
    ("offset", "reason"), [(0, "not a ChCore file system"), (9, "newer than this release")]
)
def test_a_bad_image_is_refused_and_left_alone(tmp_path, offset, reason):
    image = new_image(tmp_path)
    damaged = bytearray(image.read_bytes())
    damaged[offset] ^= 1
    image.write_bytes(damaged)
    result = run("echo a > /tmp/a && echo a > /data/a", options=["--disk", image])
    assert result.status != 0
    assert "/data/a: Input/output error" in result.stdout
    assert "/data is refused" in result.stderr
    assert reason in result.stderr
    assert image.read_bytes() == damaged


# The RAM disk, but its first two transfers fail: those of the first mount.
FAILS_AT_FIRST = """
#include <chcore/proto/block.h>
#define block_list_valid(...) (block_list_valid(__VA_ARGS__) && ++transfers > 2)
static int transfers;
#include "%s"
"""


def test_a_disk_error_during_a_mount_is_not_final(tmp_path):
    disk = compile_program(tmp_path, "ramdisk", FAILS_AT_FIRST % (ROOT / "servers/ramdisk/main.c"))
    result = run("ls /tmp; echo back > /tmp/a; cat /tmp/a", add={"/bin/ramdisk": disk})
    assert "/tmp is refused: cannot read block 0" in result.stderr
    assert result.lines[-1] == "back"


SAMPLES = {size: random.Random(size).randbytes(size) for size in (0, 55, 56, 64, 300_001)}

# name -> command, status, the end of its output. They share a boot and run in this order.
COMMANDS = {
    "mount_points": ("ls / | grep -E '^(data|tmp)$'", 0, "data\ntmp\n"),
    "no_disk": ("mkdir /data/a", 1, "Read-only file system\n"),
    "added_file": ("cd /tmp; cat added/note", 0, "from the host"),
    "redirection": ("sh -c 'echo a; cat added/note' > f; echo b >> f; cat < f", 0, "hostb\n"),
    "mkdir": ("mkdir -p a/b/c a/b && ls a/b", 0, "c\n"),
    "mkdir_over_file": ("mkdir -p f", 1, "File exists\n"),
    "touch": ("touch a/b/ü f && ls a/b", 0, "c\nü\n"),
    "cp": ("cp -r a copy && cp f /www/index.html copy/b && ls copy/b", 0, "f\nindex.html\nü\n"),
    "cp_directory": ("cp a z", 1, "-r copies one\n"),
    "cp_onto_itself": ("ln f same && cp f same", 1, "onto itself, same\n"),
    "cp_into_itself": ("cp -r a a/b", 1, "onto itself, a/b/a\n"),
    "mv": ("mv copy a/moved && mv same a && cat a/same", 0, "hostb\n"),
    "mv_from_image": ("mv /www/index.html a", 1, "Read-only file system\n"),
    "rmdir": ("rmdir a", 1, "Directory not empty\n"),
    "rm_directory": ("rm a", 1, "Is a directory\n"),
    "rm_dots": ("rm -r a/..", 1, "will not remove . or ..\n"),
    "rm": ("rm -rf a missing && rm f && sync && ls -a | wc -l", 0, "1\n"),
    "program": ("cp /bin/echo e && /tmp/e a && lift ./e b && rm e", 0, "a\nb\n"),
    "program_outlives_its_file": (
        "cp /bin/sleep nap; ./nap 100 & echo > nap; rm nap; migrate nap kernel; kill nap; wait $!",
        128 + 15,
        "",
    ),
    "head_leaves_the_rest": (
        "echo a > l; echo b >> l; sh -c 'head -n 1; echo -; cat' < l",
        0,
        "a\n-\nb\n",
    ),
    "sha256sum": (
        "cd added; sha256sum " + " ".join(map(str, SAMPLES)),
        0,
        "".join(f"{hashlib.sha256(b).hexdigest()}  {size}\n" for size, b in SAMPLES.items()),
    ),
}


@functools.cache
def command_results():
    add = {f"/tmp/added/{size}": sample for size, sample in SAMPLES.items()}
    commands = {name: command for name, (command, _, _) in COMMANDS.items()}
    return run_each(
        {**commands, "df": "df --json"}, add={**add, "/tmp/added/note": "from the host"}
    )


@pytest.mark.parametrize("name", COMMANDS)
def test_command(name):
    _, status, ending = COMMANDS[name]
    result = command_results()[name]
    assert result.status == status, result
    assert result.stdout.endswith(ending)


def test_df():
    root, tmp = command_results()["df"].json()
    assert (root["mount"], root["free_bytes"]) == ("/", 0)
    assert 120 << 20 < tmp["free_bytes"] < tmp["total_bytes"] < 128 << 20


def test_mv_between_volumes_loses_nothing_when_the_target_is_full(tmp_path):
    image = new_image(tmp_path)
    large = random.Random(1).randbytes(9 << 20)
    script = """cd /tmp; mkdir d; echo new > d/f; echo old > /data/large
        mv d /data; mv large /data; ls; sha256sum large"""
    result = run(script, add={"/tmp/large": large}, options=["--disk", image])
    assert "No space left on device" in result.lines[0]
    assert result.lines[1:] == ["large", f"{hashlib.sha256(large).hexdigest()}  large"]
    out = extracted(image)
    files = {str(p.relative_to(out)): p.read_text() for p in out.rglob("*") if p.is_file()}
    assert files == {"d/f": "new\n", "large": "old\n"}


@pytest.mark.parametrize(("kind", "small"), [("bytes", 10), ("files", 500)])
def test_cost_grows_linearly(kind, small):
    """Instructions are counted, not timed. Each size has a boot, so both start alike."""
    few, many = (
        run(f"files_scale {kind} {amount}", programs=["files_scale"], options=["--icount"])
        .check()
        .json()[0]
        for amount in (small, 10 * small)
    )
    print(few, many)
    for figure in few:
        assert 0 < many[figure] < 12 * few[figure], figure
