"""Checks calls.pml with Spin: as the kernel is, and with each of its measures taken away."""

import re
import subprocess
from pathlib import Path

import pytest

MODEL = Path(__file__).with_name("calls.pml")
BUGS = {
    "BUG_PARK_IN_GATE": "code_replaced",
    "BUG_NO_STUB_REWIND": "code_replaced",
    "BUG_STALE_GROUP": "dead[thread[t].process]",
    "BUG_FREE_ALL_RECORDS": "dead[t]",
    "BUG_NO_CANCEL": "dead[at]",
    "BUG_REPLY_WHEN_CLOSED": "dead[thread[t].group]",
}


def verify(folder, *defines):
    def step(*command):
        return subprocess.run(
            command, cwd=folder, capture_output=True, text=True, timeout=300, check=True
        ).stdout

    step("spin", *(f"-D{name}" for name in defines), "-a", MODEL)
    step("gcc", "-w", "-DSAFETY", "-DNOREDUCE", "-o", "pan", "pan.c")
    return step("./pan", "-w20")


def test_protocol_holds_in_every_interleaving(tmp_path):
    report = verify(tmp_path)
    assert "errors: 0" in report, report
    assert "too small" not in report
    assert "not completed" not in report
    # A statement that is never reached would make its checks empty. The CPUs loop for ever.
    assert re.findall(r'state \d+, "(.*)"', report) == ["-end-"]


@pytest.mark.parametrize("bug", BUGS)
def test_seeded_bug_is_caught(tmp_path, bug):
    (violation,) = re.findall(r"pan:1: assertion violated (.*)", verify(tmp_path, bug))
    assert BUGS[bug] in violation
