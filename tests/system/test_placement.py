"""`placement auto`, pins and `top`."""

import re

import pytest

from harness import run, run_each

COMMANDS = {
    "modes": "placement; placement auto; placement; placement manual; placement",
    "pins": "migrate socket user; migrate tcpip user; migrate tcpip auto; placement auto;"
    "httpload -n 100000000 & sleep 3; ps --json",
    "top": "top --json; top -n 2 -d 0.5; kill $!; wait",
    "pin-outlives-restart": "kill socket; ps --json",
    "full": "lift sleep 100 & " * 14 + "migrate httpd kernel; ps --json; lift true",
    "usage": "placement sometimes; top -d 0; top -d x; top -n -1; top -n; migrate nobody auto",
}
CROWD = {
    "manual": "hot_servers 1 1",
    "shifting": "migrate loopback kernel; placement auto; hot_servers 4 10",
    "after": "ps --json",
}


@pytest.fixture(scope="module")
def results():
    return run_each(COMMANDS)


@pytest.fixture(scope="module")
def crowd():
    # The clock counts instructions, so the host's load has no say.
    return run_each(CROWD, programs=["hot_servers"], options=["--icount"], timeout=300)


def by_name(result):
    return {row["name"]: row for row in result.json()}


def test_mode_is_manual_until_it_is_set(results, crowd):
    assert results["modes"].check().lines == ["manual", "auto", "manual"]
    (tally,) = crowd["manual"].check().json()
    assert (tally["kernel_share"], tally["migrations"]) == (0, 0)


def test_busy_server_moves_in_unless_it_is_pinned(results):
    rows = by_name(results["pins"].check())
    assert (rows["socket"]["placement"], rows["socket"]["pinned"]) == ("user", True)
    assert (rows["tcpip"]["placement"], rows["tcpip"]["pinned"]) == ("kernel", False)
    assert (rows["httpd"]["placement"], rows["procmgr"]["placement"]) == ("user", "user")
    row = by_name(results["pin-outlives-restart"])["socket"]
    assert (row["placement"], row["pinned"], row["restarts"]) == ("user", True, 1)


def test_top_shows_rates_time_and_placement(results):
    rows = by_name(results["top"])
    assert next(iter(rows)) == "socket"
    assert rows["socket"]["calls_per_second"] > rows["loopback"]["calls_per_second"] > 0
    assert rows["httpd"]["calls_per_second"] == 0
    assert rows["tcpip"]["cpu_seconds"] > 0
    assert 0 < sum(row["cpu_percent"] for row in rows.values()) < 220
    table = re.findall(r"^ +\d+ +user +yes +1 +[1-9]\d* .* socket$", results["top"].stdout, re.M)
    assert len(table) == 2


def test_hot_servers_get_the_keys_without_thrashing(crowd):
    (tally,) = crowd["shifting"].check().json()
    assert tally["calls"] > 75_000
    assert tally["kernel_share"] >= 0.85
    # Ten in and ten out at each change, and the spare keys once.
    assert tally["migrations"] <= 4 * 20 + 10
    rows = by_name(crowd["after"])
    assert (rows["loopback"]["placement"], rows["tcpip"]["placement"]) == ("kernel", "user")


def test_explicit_requests_take_keys_from_all_but_the_pinned(results):
    domains = [row["name"] for row in results["full"].json() if row["placement"] == "kernel"]
    assert domains == ["httpd"] + ["sleep"] * 14
    assert results["full"].status == 126


def test_bad_arguments(results):
    assert [line.split()[0] for line in results["usage"].lines] == ["usage:"] * 5 + ["migrate:"]


def test_configured_programs_need_admin_and_can_be_pinned():
    config = "placement user,restarts=0 auto\nsleep user,nowait,pinned 100\n"
    result = run("placement; ps --json", add={"/etc/system.conf": config}).check()
    assert "needs the option `admin`" in result.stdout
    assert "manual" in result.lines
    assert by_name(result)["sleep"]["pinned"]
