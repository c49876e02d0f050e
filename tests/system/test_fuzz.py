"""Random system calls and requests, from ring 3 and from a domain, must hurt only their maker."""

import os
import re

import pytest

from harness import run

SEED = int(os.environ.get("CHCORE_SEED", "1"))
CALLS = 4000

# What lies below the fuzzed server, and which of its clients the fuzzer stands in for.
INNER_SERVERS = {
    "tcpip": ("loopback kernel\ntcpip kernel\n", "socket"),
    "loopback": ("loopback kernel\n", "tcpip"),
    "ramdisk": ("ramdisk kernel\n", "fs"),
}


def check(result, reports):
    crashed = set(re.findall(r"(\S+) \(pid \d+, placed .*\) crashed", result.stderr))
    assert crashed <= {"fuzz"}, f"seed {SEED}:\n{result.stderr}"
    for report in reports:
        assert report["calls"] >= CALLS
        assert report["successes"] > 0, "every call fell at the first check"
        assert report["breaches"] == 0


def look(commands):
    """Runs them between two looks at memory. Servers clean up on threads of their own."""
    return f"sleep 0.2; free --json; {commands}; sleep 0.2; free --json"


def check_all_is_back(before, after):
    for field in ("job_bytes", "processes"):
        assert after[field] == before[field], f"seed {SEED}: {field}"


def test_system_calls():
    fuzz = f"fuzz kernel {SEED} {CALLS}"
    commands = f"{look(fuzz)}; {look(fuzz)}; httpload -n 20 --json"
    result = run(commands, programs=["fuzz"], timeout=300).check()
    at_boot, first, _, before, second, after, load = result.json()
    check(result, [first, second])
    check_all_is_back(at_boot, after)
    # The first round also touches pages of procmgr's and the shell's own, which stay.
    for field in ("free_bytes", "available_bytes", "free_keys", "threads"):
        assert after[field] == before[field], field
    assert load["failed"] == 0


def test_the_servers_that_anybody_may_call():
    fuzz = "; ".join(f"fuzz {name} {SEED} {CALLS}" for name in ("socket", "fs", "procmgr"))
    result = run(f"{look(fuzz)}; httpload -n 20 --json", programs=["fuzz"], timeout=300).check()
    before, *reports, after, load = result.json()
    assert len(reports) == 3
    check(result, reports)
    check_all_is_back(before, after)
    assert load["failed"] == 0


@pytest.mark.parametrize("server", INNER_SERVERS)
def test_a_server_with_one_client(server):
    configuration, name = INNER_SERVERS[server]
    command = f"fuzz {server} {SEED} {CALLS} {name}"
    add = {"/etc/system.conf": configuration}
    result = run(look(command), programs=["fuzz"], add=add, timeout=300).check()
    before, report, after = result.json()
    check(result, [report])
    check_all_is_back(before, after)
