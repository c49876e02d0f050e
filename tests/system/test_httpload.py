"""httpload, and HTTP under live migration."""

import pytest

from harness import run, run_each

WEB = ("socket", "tcpip", "loopback", "httpd")
FILES = {
    "/www/big.bin": bytes(i % 251 for i in range(300_000)),
    "/www/a b.txt": "right",
    "/other/a b.txt": "wrong",
    "/other/1k.html": "short",
}
PASSING = {
    "httpload --json": 1000,
    "httpload --json -n 3 -c 8 /1k.html": 3,
    "httpload --json -n 600 -c 256 /1k.html": 600,
    "httpload --json -n 5 '/a b.txt?x=1'": 5,
    "httpload --json -n 200 -c 4 --close --migrate-every 7": 200,
    "httpload --json -n 9 -c 3 --migrate-every 1 /big.bin": 9,
}
FAILING = {
    "httpload --json -n 4 /missing": "/missing: first failure: the status is 404",
    "httpload --json -n 4 --root /other /a%20b.txt": "the body differs from the file",
    "httpload --json -n 4 --root /other /1k.html": "Content-Length is not the file's size",
    "httpload --json -n 4 -c 2 -p 81": "cannot connect: Connection refused",
}
REFUSED = {
    "httpload -n 0": (2, "httpload: cannot use '-n 0'"),
    "httpload -c 501": (2, "httpload: cannot use '-c 501'"),
    "httpload -n 5x": (2, "httpload: cannot use '-n 5x'"),
    "httpload --migrate-every": (2, "httpload: cannot use '--migrate-every'"),
    "httpd -p 65536": (2, "httpd: cannot use '-p 65536'"),
    "httpd -p 82 /nowhere": (1, "httpd: cannot serve /nowhere: No such file"),
    "httpd": (1, "httpd: cannot listen on port 80: Address already in use"),
}


def placements(result):
    return {row["name"]: row["placement"] for row in result.json() if row.get("name") in WEB}


@pytest.fixture(scope="module")
def results():
    commands = ["ps --json", *PASSING, *FAILING, *REFUSED]
    return run_each({**{c: c for c in commands}, "ps after": "ps --json"}, add=FILES)


@pytest.mark.parametrize("command", PASSING)
def test_every_reply_is_right(results, command):
    [totals] = results[command].check().json()
    assert (totals["requests"], totals["failed"]) == (PASSING[command], 0)


@pytest.mark.parametrize("command", FAILING)
def test_wrong_replies_are_counted_and_explained(results, command):
    result = results[command]
    [totals] = result.json()
    assert (result.status, totals["requests"], totals["failed"]) == (1, 4, 4)
    assert FAILING[command] in result.stdout + result.stderr


@pytest.mark.parametrize("command", REFUSED)
def test_bad_command_lines(results, command):
    status, message = REFUSED[command]
    assert results[command].status == status
    assert message in results[command].stdout + results[command].stderr


def test_placements_are_restored_without_being_counted(results):
    [totals] = results["httpload --json -n 9 -c 3 --migrate-every 1 /big.bin"].json()
    assert totals["migrations"] == 9
    assert set(placements(results["ps --json"])) == set(WEB)
    assert placements(results["ps after"]) == placements(results["ps --json"])


def test_a_refused_migration_is_a_failure():
    take_every_key = "migrate socket user; " + "lift sleep 100 & " * 13
    result = run(take_every_key + "httpload --json -n 1 --migrate-every 1")
    [totals] = result.json()
    assert result.status == 1
    assert (totals["failed"], totals["migrations"], totals["migrations_refused"]) == (0, 0, 1)
    assert "cannot place socket 'kernel': no protection key" in result.stdout + result.stderr


def test_one_request_crosses_both_gates():
    results = run_each({"before": "gates --json", "get": "httpload -n 1", "after": "gates --json"})
    results["get"].check()
    for ends in [("socket", "tcpip"), ("tcpip", "loopback")]:
        [before], [after] = (
            [row for row in results[when].json() if (row["client"], row["server"]) == ends]
            for when in ("before", "after")
        )
        assert after["carried_by"] == "gate"
        assert after["gate_calls"] >= before["gate_calls"] + 2, "the request and its reply"
        assert after["kernel_calls"] == before["kernel_calls"]
