"""Checks the models with Spin: as the kernel is, and with each of its measures taken away."""

import re
import subprocess
from pathlib import Path

import pytest

# For each model: a seeded bug, and words of the complaint that it must draw.
BUGS = {
    "calls": {
        "BUG_PARK_IN_GATE": "code_replaced",
        "BUG_NO_STUB_REWIND": "code_replaced",
        "BUG_PEERS_NOT_PAUSED": "code_replaced",
        "BUG_IGNORE_BRIDGES": "moved_while_running",
        "BUG_STALE_GROUP": "dead[thread[t].process]",
        "BUG_FREE_ALL_RECORDS": "dead[t]",
        "BUG_NO_CANCEL": "dead[at]",
        "BUG_RETURN_WHEN_CLOSED": "dead[thread[t].group]",
    },
    "pause": {
        "BUG_NO_MUST_LOOK": "is_stale",
        "BUG_NO_PASSING": "relies",
        "BUG_NO_SECOND_LOOK": "is_stale",
        "BUG_NO_LENDING": "invalid end state",
        "BUG_ONLY_AFFECTED_WAIT,WITH_RIVAL": "is_stale",
        "BUG_OTHERS_CLEAR_CURRENT": "is_stale",
        "BUG_NO_CATCH_UP_IN_GATE": "is_stale",
        "BUG_OTHERS_MAKE_RECORDS": "is_stale",
    },
}


def verify(folder, model, *defines, optimize="-O0"):
    def step(*command):
        return subprocess.run(
            command, cwd=folder, capture_output=True, text=True, timeout=900, check=True
        ).stdout

    step("spin", *(f"-D{name}" for name in defines), "-a", Path(__file__).with_name(f"{model}.pml"))
    step("gcc", "-w", optimize, "-DSAFETY", "-DNOREDUCE", "-o", "pan", "pan.c")
    return step("./pan", "-w22", "-m1000000")


def check_holds(report):
    assert "errors: 0" in report, report
    assert "too small" not in report
    assert "not completed" not in report


@pytest.mark.parametrize("model", BUGS)
def test_protocol_holds_in_every_interleaving(tmp_path, model):
    report = verify(tmp_path, model)
    check_holds(report)
    # A statement that is never reached would make its checks empty. The CPUs loop for ever.
    assert re.findall(r'state \d+, "(.*)"', report) == ["-end-"]


@pytest.mark.soak
@pytest.mark.parametrize(("model", "more"), [("calls", "EVENTS=2"), ("pause", "WITH_RIVAL")])
def test_it_also_holds_with_a_second_change(tmp_path, model, more):
    check_holds(verify(tmp_path, model, more, optimize="-O1"))


@pytest.mark.parametrize(
    ("model", "bug"),
    [("calls", bug) for bug in BUGS["calls"]]
    + [pytest.param("pause", bug, marks=pytest.mark.soak) for bug in BUGS["pause"]],
)
def test_seeded_bug_is_caught(tmp_path, model, bug):
    (complaint,) = re.findall(r"pan:1: (.*)", verify(tmp_path, model, *bug.split(",")))
    assert BUGS[model][bug] in complaint
