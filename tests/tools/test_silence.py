"""A boot that goes quiet is reported with its stage, and a system that is up is left in peace."""

import math
import subprocess
import sys

import pytest

from chcore_tools.emulator.silence import Stage, Watch, stage_in
from harness import ROOT, add_qemu_flags, free_port

IMPATIENT = """
import sys
from chcore_tools import cli
from chcore_tools.emulator import silence
silence.SECONDS = 0.01
sys.exit(cli.main(sys.argv[1:]))
"""


def impatient_run(*arguments):
    """The lines of standard error, from a tool that waits only for a moment."""
    command = [sys.executable, "-c", IMPATIENT, "run", "--accel", "tcg", "--cpus", "1", *arguments]
    done = subprocess.run(command, cwd=ROOT / "tools", capture_output=True, text=True, timeout=120)
    return done.stderr.splitlines()


@pytest.fixture(scope="module")
def lines():
    return impatient_run("--timeout", "90", "-c", "sleep 0.3")


def test_each_stage_is_reported_once_after_twenty_seconds_without_a_byte():
    watch = Watch(100, "Advice.")
    assert watch.warning(119) is None
    watch.hear(119, Stage.FIRMWARE)
    assert (watch.warning(138), watch.seconds_left(138)) == (None, 1)
    assert "20 s: it is still in the firmware" in watch.warning(139)
    watch.hear(140, Stage.FIRMWARE)
    assert (watch.warning(500), watch.seconds_left(500)) == (None, math.inf)
    watch.hear(500, Stage.KERNEL)
    assert watch.warning(520).endswith("smp=off may get it further. Advice.")
    watch.hear(521, Stage.UP)
    watch.hear(522, Stage.FIRMWARE)  # the sign has left the part of the log that is kept
    assert watch.warning(10_000) is None


def test_the_firmware_and_grub_are_told_apart(lines):
    first, second, *_ = (line for line in lines if "said nothing" in line)
    assert "still in the firmware" in first
    assert "GRUB is still loading" in second


def test_the_real_log_shows_each_later_stage_in_turn(lines):
    log = [line.encode() for line in lines if "said nothing" not in line]
    stages = [stage_in(b"\n".join(log[:count])) for count in range(1, len(log))]
    assert stages == sorted(stages)
    assert set(stages) >= {Stage.MONITOR, Stage.SERVERS, Stage.UP}


def test_a_long_command_is_not_reported(lines):
    assert lines[-2:] == ["chcore: [procmgr] the system is up", "chcore: power off, status 0"]


@pytest.mark.parametrize("has_gdb", [False, True])
def test_a_machine_that_stands_still_is_reported_unless_gdb_holds_it(
    monkeypatch, tmp_path, has_gdb
):
    add_qemu_flags(monkeypatch, tmp_path, "-S")
    gdb = ["--gdb-port", str(free_port())] if has_gdb else []
    lines = impatient_run("--timeout", "0.3", *gdb, "-c", "true")
    assert sum("said nothing" in line for line in lines) == (0 if has_gdb else 1)
    assert lines[-1] == "chcore: timed out after 0.3 s"
