"""`chcore report`, for a machine that it starts and for a PC at the end of a serial cable."""

import os
import subprocess
from contextlib import ExitStack

import pytest

from chcore_tools.base.paths import ISO
from harness import CHCORE, chcore

SHORT = "monitor; selftest read-kernel"


def check_report(text):
    assert "== chcore doctor\n" in text
    assert "\nmodel name: " in text
    assert "\nchcore: ChCore with UnderBridge" in text
    assert "domains are confined" in text
    assert "read-kernel" in text.rpartition("back end")[2]
    assert not {"\r", "\x1b"} & set(text)


def test_a_failure_is_in_the_report_and_is_its_status(tmp_path):
    arguments = ["--accel", "tcg", "--cpus", 1, "-c", f"{SHORT}; exit 3"]
    assert chcore("report", *arguments, cwd=tmp_path).status == 3
    text = (tmp_path / "chcore-report.txt").read_bytes().decode()
    check_report(text)
    assert text.endswith("== the end: the run ended with status 3\n")


@pytest.fixture
def cable():
    """Two ends of a terminal: a descriptor for the PC, and a device for the tool."""
    pc, host = os.openpty()
    yield pc, os.ttyname(host)
    os.close(pc)
    os.close(host)


def report_of_a_pc(cable, output, *arguments, firmware=()):
    """QEMU stands in for the PC: the stock image is on a USB stick, and there is no other disk."""
    pc_end, device = cable
    pc = ["qemu-system-x86_64", "-machine", "q35", "-cpu", "max", "-m", "512M", *firmware]
    pc += ["-nodefaults", "-display", "none", "-device", "VGA,romfile=", "-serial", "stdio"]
    pc += ["-drive", f"if=none,id=stick,format=raw,readonly=on,file={str(ISO).replace(',', ',,')}"]
    pc += ["-device", "qemu-xhci", "-device", "usb-storage,drive=stick,bootindex=0"]
    command = [*CHCORE, "report", "--serial", device, "--timeout", "300", "-o", output, *arguments]
    with ExitStack() as stack:
        tool = stack.enter_context(
            subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        )
        stack.callback(tool.kill)
        assert any("now switch the PC on" in line for line in tool.stderr)
        stack.callback(stack.enter_context(subprocess.Popen(pc, stdin=pc_end, stdout=pc_end)).kill)
        assert tool.wait(330) == 0, tool.stderr.read()
    text = output.read_bytes().decode()
    check_report(text)
    assert text.endswith("== the end: everything passed\n")
    return text


def test_a_pc_that_boots_from_a_usb_stick(cable, tmp_path):
    report_of_a_pc(cable, tmp_path / "pc.txt", "-c", SHORT)


@pytest.mark.soak
def test_the_whole_report_of_a_pc_with_uefi(cable, tmp_path):
    text = report_of_a_pc(cable, tmp_path / "pc.txt", firmware=["-bios", "OVMF.fd"])
    assert "kernel-kernel" in text


def test_a_pc_that_says_nothing_still_leaves_a_report(cable, tmp_path):
    result = chcore("report", "--serial", cable[1], "--timeout", 0.1, "-o", tmp_path / "pc.txt")
    assert result.status == 124
    assert (tmp_path / "pc.txt").read_text().endswith("== the end: timed out\n")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--serial", "/dev/null"], "is not a serial port"),
        (["--serial", "missing"], "No such file"),
        (["--serial", "/dev/null", "--cpus", "2"], "--cpus does not apply"),
        (["--cpu", "2"], "unrecognized"),
    ],
)
def test_a_mistake_is_one_line_and_keeps_an_earlier_report(tmp_path, arguments, words):
    (tmp_path / "chcore-report.txt").write_text("earlier")
    result = chcore("report", *arguments, cwd=tmp_path)
    assert result.status != 0
    (line,) = result.stderr.splitlines()
    assert words in line
    assert (tmp_path / "chcore-report.txt").read_text() == "earlier"
