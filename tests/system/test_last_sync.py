"""However a run ends, the disk has what was written to it, or the status says that it has not."""

import signal
import subprocess

import pexpect
import pytest

from harness import CHCORE, Console, chcore, run
from harness.host import TIMEOUT, run_arguments

FILES_LOST = 74

# QEMU's writes fail for blocks that hold this word, as they would on a host's full disk.
FAILING_WRITES = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t offset)
{
    if (!memmem(bytes, size, "doomed", 6))
        return ((__typeof__(pwrite64) *)dlsym(RTLD_NEXT, "pwrite64"))(fd, bytes, size, offset);
    errno = ENOSPC;
    return -1;
}
"""


@pytest.fixture
def image(tmp_path):
    chcore("mkfs", tmp_path / "disk.img", "--size", "8M").check()
    return tmp_path / "disk.img"


@pytest.mark.parametrize("server", ["virtio-blk", "fs"])
def test_a_last_sync_that_cannot_be_made_is_not_status_0(image, server):
    result = run(f"echo lost > /data/note; kill --no-restart {server}", options=["--disk", image])
    assert result.status == FILES_LOST
    assert "files may be lost" in result.stderr


def test_changes_that_a_disk_error_lost_are_not_forgotten(image, tmp_path):
    library = tmp_path / "failing.so"
    compiler = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(compiler, input=FAILING_WRITES, text=True, check=True)
    commands = "w=doo; echo ${w}med > /data/note; touch /data/x; rm /data/x; ls /data"
    with run_arguments(options=["--disk", image]) as arguments:
        result = chcore(*arguments, "-c", commands, env={"LD_PRELOAD": library})
    assert (result.status, result.lines) == (FILES_LOST, ["rm: /data/x: Input/output error"])


def note_in(image):
    chcore("extract", image, image.parent / "out").check()
    return (image.parent / "out" / "note").read_text()


def test_ctrl_a_x_syncs_even_behind_input_that_nobody_reads(image):
    with Console(options=["--disk", image]) as console:
        console.terminal.send("echo kept > /data/note; echo written$?; sleep 1000\r")
        console.terminal.expect("written0")
        console.terminal.send("unread " * 1000 + "\x01x")
        assert console.wait() == 0
    assert note_in(image) == "kept\n"


def test_ctrl_c_at_the_hosts_terminal_syncs(image):
    commands = "echo kept > /data/note; echo written; sleep 1000"
    with (
        run_arguments(options=["--disk", image]) as arguments,
        pexpect.spawn(
            CHCORE[0],
            [*CHCORE[1:], *arguments, "-c", commands],
            timeout=TIMEOUT,
            # Tests that a script starts in the background inherit an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as tool,
    ):
        tool.expect("written")
        tool.sendintr()
        tool.expect(pexpect.EOF)
    assert tool.exitstatus == 128 + signal.SIGINT
    assert note_in(image) == "kept\n"
