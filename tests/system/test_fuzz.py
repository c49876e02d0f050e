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


def test_system_calls():
    fuzz = f"fuzz kernel {SEED} {CALLS}; sleep 0.2; free --json"
    commands = f"{fuzz}; {fuzz}; httpload -n 20 --json"
    result = run(commands, programs=["fuzz"], timeout=300).check()
    first, before, second, after, load = result.json()
    check(result, [first, second])
    assert after["free_keys"] == before["free_keys"]
    assert after["free_bytes"] == before["free_bytes"]
    assert load["failed"] == 0


def test_the_servers_that_anybody_may_call():
    fuzz = "; ".join(f"fuzz {name} {SEED} {CALLS}" for name in ("socket", "fs", "procmgr"))
    result = run(f"{fuzz}; httpload -n 20 --json", programs=["fuzz"], timeout=300).check()
    *reports, load = result.json()
    assert len(reports) == 3
    check(result, reports)
    assert load["failed"] == 0


@pytest.mark.parametrize("server", INNER_SERVERS)
def test_a_server_with_one_client(server):
    configuration, name = INNER_SERVERS[server]
    command = f"fuzz {server} {SEED} {CALLS} {name}"
    add = {"/etc/system.conf": configuration}
    result = run(command, programs=["fuzz"], add=add, timeout=300).check()
    check(result, result.json())
