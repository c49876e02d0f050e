"""Placement `shared` and the carrier VMFUNC, as the commands offer them."""

import re

import pytest

from harness import compile_program, guest_cases, run, run_each

EVERY_PLACEMENT = "httpload -n 5000 -c 8 --migrate-every 10 --json"
CONFIG = "loopback shared\ntcpip kernel\nsocket shared\nhttpd user\nring-0-only kernel,nowait\n"
# Neither instruction is ever run. Only the second is one that `shared` forbids.
HOLDS = """#include <unistd.h>
int main(int n, char **v) { if (n > 9) __asm__ volatile("%s" : : "a"(0)); return sleep(999); }
"""

test_spaces = guest_cases("spaces", options=["--icount"])


def by_name(result):
    return {row["name"]: row for row in result.check().json()}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    add = {
        "/etc/system.conf": CONFIG,
        "/bin/ring-0-only": compile_program(folder, "a", HOLDS % "mov %%rax, %%cr3"),
        "/bin/keyless": compile_program(folder, "b", HOLDS % "wrpkru"),
    }
    commands = {
        "boot": "ps --json",
        "move": "migrate tcpip shared; migrate tcpip shared",
        "gates": "httpload -n 1 > /dev/null; gates --json",
        "listing": "gates --disassemble socket tcpip",
        "restart": "kill tcpip; ps --json",
        "lift": "lift --shared ps --json",
        "lift program": "/bin/lift --shared ps --json",
        "usage": "lift --shared",
        "refused": "lift --shared keyless",
    }
    return run_each(commands, add=add)


def test_configured_servers_share_a_space_and_a_refused_one_joins_them(results):
    rows = by_name(results["boot"])
    shared = [rows[name] for name in ("loopback", "socket", "ring-0-only")]
    assert {(row["placement"], row["space"]) for row in shared} == {("shared", shared[0]["space"])}
    assert len({row["key"] for row in shared}) == 3
    assert len({rows[name]["space"] for name in ("socket", "tcpip", "httpd", "sh")}) == 4
    assert "ring-0-only runs shared instead: its code holds" in results["boot"].stderr


def test_a_migration_gives_gates_and_outlasts_a_restart(results):
    moved, again = results["move"].check().lines
    assert re.match(r"tcpip moved to shared \(ring 3, key \d+\)", moved)
    assert again == "tcpip is already placed shared"
    rows = {(row["client"], row["server"]): row for row in results["gates"].json()}
    assert rows["socket", "tcpip"]["carried_by"] == "gate"
    assert rows["socket", "tcpip"]["gate_calls"] > 0
    assert re.search(r"in tcpip \(space \d+, key \d+\)", results["listing"].check().stdout)
    rows = by_name(results["restart"])
    assert (rows["tcpip"]["restarts"], rows["tcpip"]["space"]) == (1, rows["socket"]["space"])


def test_lift(results):
    for how in ("lift", "lift program"):
        row = by_name(results[how])["ps"]
        assert (row["placement"], row["pinned"]) == ("shared", True)
    assert results["usage"].status == 2
    assert results["refused"].status == 126
    assert "its code holds WRPKRU" in results["refused"].stdout


def test_without_the_monitor_servers_get_gates_and_the_demo_passes():
    commands = {"load": "httpload -n 80 --migrate-every 10 --json", "demo": "demo"}
    results = run_each(commands, boot_options={"monitor": "off"})
    [totals] = results["load"].check().json()
    assert totals["migrations_to"] == {"user": 4, "kernel": 0, "shared": 4}
    output = results["demo"].check().stdout
    assert len(re.findall(r"socket -> tcpip: [1-9]\d* calls through a gate", output)) == 1
    assert output.count("killed: ") == 3


@pytest.mark.parametrize("accel", ["tcg", pytest.param("bochs", marks=pytest.mark.soak)])
def test_no_request_is_lost_on_the_way_through_every_placement(accel):
    [totals] = run(EVERY_PLACEMENT, options=["--accel", accel], timeout=600).check().json()
    assert (totals["requests"], totals["failed"], totals["migrations"]) == (5000, 0, 500)
    assert min(totals["migrations_to"].values()) > 160


@pytest.mark.soak
def test_on_intel_bridges_are_listed_and_counted():
    commands = {
        "bench": "bench ipc user-user 'shared-*' user-shared --json",
        "gates": "gates --json",
        "listing": "gates --disassemble sh procmgr",
    }
    results = run_each(commands, options=["--accel", "bochs", "--icount"], timeout=600)
    events = ("wrpkru", "vmfunc", "cr3_writes", "ring_crossings")
    assert {r["case"]: tuple(map(r.get, events)) for r in results["bench"].check().json()} == {
        "shared-shared": (2, 0, 0, 0),
        "shared-shared-far": (2, 2, 0, 0),
        "user-shared": (2, 2, 0, 0),
        "user-user": (0, 2, 0, 0),
    }
    assert {r["carried_by"] for r in results["gates"].json() if r["client"] == "sh"} == {"vmfunc"}
    assert re.findall(r"([0-9a-f]{3})  vmfunc", results["listing"].check().stdout) == ["ffd"] * 2
