"""bench and demo. Counts of events are asserted here; speeds never are."""

import re

import pytest

from harness import run, run_each

PLACES = ("user", "kernel", "shared", "lifted")
CASES = {
    "ipc": [
        "call",
        "kernel-kernel",
        "kernel-kernel-lean",
        "kernel-kernel-everything",
        "shared-shared",
        "shared-shared-far",
        "user-shared",
        "user-kernel",
        "kernel-user",
        "user-user",
        "syscall-kernel",
        "syscall-shared",
        "syscall-user",
    ],
    "chain": [f"{place}-{depth}" for place in ("kernel", "shared", "user") for depth in range(3)],
    "migrate": [
        *(
            f"{way}-{size}{p}"
            for size in ("1m", "128m")
            for p in ("", "-shared")
            for way in ("out", "in")
        ),
        "in-128m-new-key",
        "in-128m-new-key-4k",
    ],
    "http": [
        *(f"{how}-{p}" for how in ("keepalive", "close") for p in PLACES),
        "keepalive-domains",
        "close-domains",
        *(f"echo{wait}-{n}-kernel" for n in (50, 500) for wait in ("", "-poll", "-select")),
    ],
    "kv": [f"{n}-{p}" for n in (16, 64, 256, 1024, 4096) for p in PLACES],
    "throughput": [f"1-{p}" for p in PLACES],
}

# WRPKRUs, CR3 writes and ring crossings in one round trip.
EVENTS = {
    ("ipc", "call"): (0, 0, 0),
    ("ipc", "kernel-kernel"): (2, 0, 0),
    ("ipc", "kernel-kernel-lean"): (2, 0, 0),
    ("ipc", "kernel-kernel-everything"): (2, 0, 0),
    ("ipc", "shared-shared"): (2, 0, 0),
    ("ipc", "shared-shared-far"): (4, 4, 4),
    ("ipc", "user-shared"): (2, 4, 4),
    ("chain", "shared-2"): (6, 4, 4),
    ("ipc", "user-kernel"): (2, 2, 2),
    ("ipc", "kernel-user"): (2, 2, 2),
    ("ipc", "user-user"): (0, 4, 4),
    ("ipc", "syscall-kernel"): (2, 0, 0),
    ("ipc", "syscall-user"): (0, 2, 2),
    ("kv", "16-kernel"): (4, 2, 2),
    ("throughput", "1-lifted"): (2, 0, 0),
    ("chain", "kernel-2"): (6, 2, 2),
    ("chain", "user-2"): (0, 12, 12),
}


@pytest.fixture(scope="module")
def results():
    """Under --icount a timer interrupt falls in few batches, so the medians are exact."""
    commands = {
        "move": "migrate tcpip user",
        "before": "ps --json",
        **{name: f"bench {name} --json" for name in CASES},
        "after": "ps --json",
        "no such case": "bench ipc call nonsense --json",
        "unknown": "bench nonsense",
        "running": "bench migrate > /dev/null & sleep 0.02; ps --json",
        "killed": "kill $!; sleep 1.5; ps --json",
        "no keys": "lift sleep 100 & " * 13 + "bench ipc --json",
    }
    return run_each(commands, options=["--icount"], timeout=400)


def rows(results, bench):
    return {row["case"]: row for row in results[bench].check().json()}


@pytest.mark.parametrize("bench", CASES)
def test_every_case_is_reported(results, bench):
    assert list(rows(results, bench)) == CASES[bench]
    for row in rows(results, bench).values():
        assert (row["bench"], row["unit"]) == (bench, "instructions")
        assert 0 < row["min"] <= row["median"] <= row["max"]
        assert 0 <= row["spread"] <= row["max"] - row["min"] + 0.01


@pytest.mark.parametrize(("bench", "case"), EVENTS)
def test_events_in_a_round_trip(results, bench, case):
    row = rows(results, bench)[case]
    assert (row["wrpkru"], row["cr3_writes"], row["ring_crossings"]) == EVENTS[bench, case]
    assert row["vmfunc"] == 0


def test_http_runs_where_its_cases_say(results):
    http = rows(results, "http")
    assert http["keepalive-user"]["wrpkru"] == 0
    assert http["keepalive-kernel"]["gate_calls"] > 0
    assert http["keepalive-kernel"]["ring_crossings"] > 0
    assert http["keepalive-lifted"]["ring_crossings"] == 0


def test_no_helper_is_left_and_placements_are_restored(results):
    def processes(when):
        return [(row["name"], row["placement"]) for row in results[when].check().json()]

    assert ("tcpip", "user") in processes("before")
    assert processes("after") == processes("before")


def test_helpers_end_when_bench_is_killed(results):
    assert '"bench-' in results["running"].check().stdout
    assert '"bench' not in results["killed"].check().stdout


def test_cases_that_cannot_run_are_named_and_the_rest_measured(results):
    result = results["no keys"]
    assert result.status == 1
    assert [row["case"] for row in result.json()] == [c for c in CASES["ipc"] if "kernel" not in c]
    assert "bench: kernel-kernel: cannot place" in result.stdout + result.stderr


def test_an_unknown_benchmark_is_refused(results):
    assert results["unknown"].status == 2


def test_only_the_named_cases_run_and_an_unknown_one_is_an_error(results):
    result = results["no such case"]
    assert (result.status, [row["case"] for row in result.json()]) == (1, ["call"])


def test_calls_cause_no_vm_exit(results):
    assert all(row["vm_exits"] == row["watchdog_exits"] for row in rows(results, "http").values())


def test_throughput_on_two_cpus_counts_the_calls_of_both():
    (row,) = run("bench throughput 2-lifted --json", options=["--cpus", 2]).check().json()
    assert row["gate_calls"] == pytest.approx(1, abs=0.01)


def test_demo():
    output = run("demo").check().stdout
    assert len(re.findall(r"(socket|tcpip|loopback) +ring 0, in the domain", output)) == 4
    carriers = re.findall(r"both placed (\w+), is carried by: (\w+)", output)
    assert carriers[1:] == [("shared", "gate"), ("kernel", "gate")] and carriers[0][0] == "user"
    assert output.count("ring 0 -> ring 3") == output.count("ring 3 -> ring 0") == 3
    assert output.count(", 0 failed") == 6
    assert "which belongs to tcpip" in output
    assert output.count("killed: ") == 3
    assert "emulated-ticks per round trip" in output
    assert all(re.search(rf"^{case} +\d", output, re.M) for case in CASES["ipc"])


def test_demo_fails_when_a_step_does():
    result = run("kill --no-restart httpd; demo")
    assert result.status == 1
    assert "demo: httpd is not running" in result.stdout + result.stderr
    assert "Every step passed" not in result.stdout
