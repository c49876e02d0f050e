"""`chcore run` on a stand-in kernel, which can crash and hang to order and shows what it got."""

import os
import re
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pexpect
import pytest

from chcore_tools.base.paths import DEPS
from harness import BUILD, CHCORE, chcore

POWERED_OFF = 42
RUN = ["run", "--accel", "tcg", "--timeout", "90"]


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    """An environment in which the tool boots the stand-in."""
    build = tmp_path_factory.mktemp("stand-in, with a comma")
    kernel, manifest = BUILD / "tests" / "guest" / "stand_in_kernel", build / "manifest"
    manifest.touch()
    parts = [
        "--kernel",
        kernel,
        "--procmgr",
        BUILD / "programs" / "procmgr",
        "--manifest",
        manifest,
    ]
    chcore("make-image", *parts, "-o", build / "chcore.iso").check()
    return {**os.environ, "CHCORE_BUILD": str(build), "CHCORE_DEPS": str(DEPS)}


def boot(env, act, *arguments, **keywords):
    return chcore(*RUN, "--boot-option", f"act={act}", *arguments, env=env, **keywords)


def unpack(archive):
    """Name -> contents, or None for a directory."""
    entries, at = {}, 0
    while True:
        assert archive[at : at + 6] == b"070701"
        mode, size, length = (int(archive[at + n : at + n + 8], 16) for n in (14, 54, 94))
        name = archive[at + 110 : at + 109 + length].decode()
        if name == "TRAILER!!!":
            return entries
        at = (at + 110 + length + 3) & ~3
        entries[name] = None if mode & 0o40000 else archive[at : at + size]
        at = (at + size + 3) & ~3


def delivered(env, *arguments, stdin=b""):
    command = [*CHCORE, *RUN, "--boot-option", "act=dump", *arguments]
    done = subprocess.run(command, env=env, input=stdin, capture_output=True, timeout=120)
    assert done.returncode == POWERED_OFF, done.stderr
    return unpack(done.stdout)


def hanging(env, *arguments):
    """The tool, once its guest is running, and its emulator's process id."""
    command = [*CHCORE, *RUN, "--boot-option", "act=hang", "-c", "", *arguments]
    tool = subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True)
    assert tool.stderr.readline().startswith("options: ")
    return tool, int(Path(f"/proc/{tool.pid}/task/{tool.pid}/children").read_text())


def has_ended(pid):
    for _ in range(200):
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z"):
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.05)
    return False


def test_status_and_log_come_from_the_kernel(env, tmp_path):
    result = boot(env, "none", "-c", "", "--icount", "--boot-option", "a=b,c", cwd=tmp_path)
    assert (result.status, result.stdout) == (POWERED_OFF, "")
    options = re.search("^options: (.*)", result.stderr, re.M)[1]
    assert options.split() == ["clock=icount", "console=raw", "log=com2", "act=none", "a=b,c"]


@pytest.mark.parametrize("firmware", ["bios", "uefi"])
def test_files_arrive_and_output_returns_byte_for_byte(env, tmp_path, firmware):
    data = bytes(range(256)) * 64 + b"\r\n\x02\x16\x02"
    (tmp_path / "a:b").write_bytes(data)
    (tmp_path / "site" / "css").mkdir(parents=True)
    (tmp_path / "site" / "css" / "x y").write_bytes(b"")
    adds = [f"{tmp_path}/a:b:/bin/p", f"{tmp_path}/site:/www", f"{tmp_path}/a:b:/etc/"]
    arguments = [word for add in adds for word in ("--add", add)]
    assert delivered(env, "--firmware", firmware, "-c", "echo '$x\"'", *arguments) == {
        **dict.fromkeys(["bin", "etc", "www", "www/css"]),
        "bin/p": data,
        "etc/a:b": data,
        "etc/commands": b"echo '$x\"'\n",
        "www/css/x y": b"",
    }


def test_without_a_terminal_the_commands_are_stdin_or_the_demo(env):
    assert delivered(env, stdin=b"ps\nfree")["etc/commands"] == b"ps\nfree\n"
    assert delivered(env, "--demo")["etc/commands"] == b"demo\n"


def test_runs_go_side_by_side(env):
    with ThreadPoolExecutor(3) as pool:
        runs = pool.map(lambda word: delivered(env, "-c", word)["etc/commands"], "abc")
    assert list(runs) == [b"a\n", b"b\n", b"c\n"]


@pytest.mark.parametrize(
    ("act", "reason"),
    [("panic", "panicked"), ("reset", "triple fault"), ("pretend", "triple fault")],
)
def test_a_crash_is_125(env, act, reason):
    result = boot(env, act, "-c", "")
    assert result.status == 125
    assert reason in result.stderr.splitlines()[-1]


def test_a_hang_is_124(env):
    result = boot(env, "hang", "-c", "", "--timeout", "1.5")
    assert result.status == 124
    assert result.stderr.endswith("timed out after 1.5 s\n")


def test_files_that_grub_has_no_room_for_end_the_run(env, tmp_path):
    (tmp_path / "big").write_bytes(bytes((32 << 20) - 4096))
    result = boot(env, "none", "-c", "", "--memory", "32M", "--add", f"{tmp_path}/big:/big")
    assert result.status == 125
    assert "--memory" in result.stderr


def test_an_emulator_that_cannot_start_is_quoted(env, tmp_path):
    broken = tmp_path / "qemu-system-x86_64"
    broken.write_text("#!/bin/sh\necho 'no such machine type' >&2\nexit 1\n")
    broken.chmod(0o755)
    result = boot({**env, "PATH": f"{tmp_path}:{env['PATH']}"}, "none", "-c", "")
    assert result.status == 125
    assert "no such machine type" in result.stderr


def test_a_busy_gdb_port_is_refused(env):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = boot(env, "none", "-c", "", "--gdb-port", taken.getsockname()[1])
    assert (result.status, result.stderr.count("\n")) == (1, 1)
    assert "is in use; choose another" in result.stderr


def test_the_emulators_death_is_125(env):
    tool, emulator = hanging(env)
    with tool:
        os.kill(emulator, signal.SIGKILL)
        assert "the emulator was killed" in tool.stderr.read()
    assert tool.returncode == 125


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM], ids=lambda s: s.name)
def test_nothing_outlives_the_tool(env, tmp_path, number):
    tool, emulator = hanging({**env, "TMPDIR": str(tmp_path)})
    with tool:
        tool.send_signal(number)
    ended = has_ended(emulator)
    if not ended:
        os.kill(emulator, signal.SIGKILL)
    assert ended
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("last", "status"), [(".", POWERED_OFF), ("\x01x", 0)])
def test_a_terminal_passes_control_keys_and_is_restored(env, last, status):
    arguments = [*CHCORE[1:], *RUN, "--boot-option", "act=keys"]
    with pexpect.spawn(CHCORE[0], arguments, env=env, timeout=90) as terminal:
        terminal.expect("Ctrl-A")
        terminal.expect(r"\$ ")
        assert not terminal.getecho()
        terminal.send("a\x03\x01\x01\x01b")
        terminal.expect("aCAAb")
        terminal.send(last)
        terminal.expect(pexpect.EOF)
        assert terminal.getecho()
    assert terminal.exitstatus == status
