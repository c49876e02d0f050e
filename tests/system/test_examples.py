"""The programs in examples/ do what they say, with the server in each placement."""

import pytest

from harness import BUILD, ROOT, run_each

PROGRAMS = [source.stem for source in (ROOT / "examples").glob("*/*.c")]
CASES = {
    "shout": ("shout-client", ["payload: HELLO", "pmo: 1048575 capitals"]),
    "bulletin": (
        "bulletin-client",
        ["readers: 1", "readers, through the same mapping: 2", "a writable mapping is refused"],
    ),
    "doorbell": ("doorbell-client && doorbell-client", ["ring 1", "ring 2", "ring 3"] * 2),
    "lease": (
        "lease-client crash 2>/dev/null; lease-client; lease-client",
        ["took the lease", "took the lease from a dead holder", "took the lease"],
    ),
}
STARTS = {"user": "", "kernel": "lift "}


@pytest.fixture(scope="module")
def results():
    commands = {
        (name, placement): f"{start}{name} &\n{client} && kill {name}"
        for name, (client, _) in CASES.items()
        for placement, start in STARTS.items()
    }
    commands["tap"] = "httpload -n 200"
    tap = {"/bin/loopback": BUILD / "tests" / "guest" / "tap"}
    return run_each(commands, programs=PROGRAMS, add=tap)


@pytest.mark.parametrize("placement", STARTS)
@pytest.mark.parametrize("name", CASES)
def test_example(results, name, placement):
    lines = results[name, placement].check().lines
    assert [line for line in lines if not line.startswith("sh: ")] == CASES[name][1]


def test_a_stock_server_is_replaced(results):
    assert "[loopback] tap: 200 frames" in results["tap"].check().stderr
