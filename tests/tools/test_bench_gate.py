"""The shape of `chcore bench gate`'s output. How fast the gates are is no test's business."""

from pathlib import Path

from harness import chcore

GATES = ["gate", "gate-lean", "gate-mxcsr", "gate-everything", "gate-paper"]
CASES = ["call", "wrpkru-pair", *GATES, "linux-pipe"]


def test_it_measures_every_case_or_says_that_there_are_no_keys():
    result = chcore("bench", "gate", "--json")
    if "ospke" not in Path("/proc/cpuinfo").read_text().split():
        assert result.status == 1
        assert "protection keys" in result.stderr
        return
    rows = result.check().json()
    assert [row["case"] for row in rows] == CASES
    for row in rows:
        assert (row["bench"], row["unit"]) == ("gate", "cycles")
        assert row["median"] > 0
        assert row["spread"] >= 0
