"""The programs that use memory domains: bench, httpd --domains and the example."""

import pytest

from harness import run_each

SEGFAULT = 139
REFUSED = "in a memory domain that does not let this thread do so"
CASES = ["switch-15", "switch-16", "rekey-64", "btree-none", "btree-16", "hash-16"]
CASES += ["rekey-hash-4", "rekey-hash-16"]


@pytest.fixture(scope="module")
def results():
    commands = {
        "bench": f"bench domains {' '.join(CASES)} --json",
        "served": "httpload -n 200 -c 40 --json && httpload -n 40 -c 4 --close --json",
        "pinned down": "migrate httpd kernel 2>&1",
        "lifted": "lift httpd -p 82 --domains 2>&1",
        "stray": "stray_httpd -p 81 --domains",
        "stray control": "stray_httpd -p 81",
        "wallet": "wallet",
        "wallet stray": "wallet stray",
    }
    system = "loopback kernel\ntcpip kernel\nsocket kernel\nhttpd user --domains\n"
    programs = ["stray_httpd", "wallet"]
    return run_each(commands, programs=programs, add={"/etc/system.conf": system})


def test_a_switch_enters_the_kernel_only_between_groups_and_rekeying_always(results):
    rows = {row["case"]: row for row in results["bench"].check().json()}
    assert list(rows) == CASES
    assert rows["switch-15"]["ring_crossings"] < 0.05  # the timer's
    assert 0.25 <= rows["switch-16"]["ring_crossings"] < 0.3
    assert rows["rekey-64"]["ring_crossings"] >= 4


def test_structures_are_rekeyed_only_when_they_outnumber_the_keys(results):
    rows = {row["case"]: row for row in results["bench"].check().json()}
    assert rows["rekey-hash-4"]["ring_crossings"] < 0.1  # the timer's
    assert 0.3 < rows["rekey-hash-16"]["ring_crossings"] < 2


def test_httpd_serves_from_domains_and_stays_placed_user(results):
    assert [row["failed"] for row in results["served"].check().json()] == [0, 0]
    assert results["pinned down"].status == 1
    assert "has allocated memory domains" in results["pinned down"].stdout
    assert (
        results["lifted"].status == 1 and "needs the placement `user`" in results["lifted"].stdout
    )


def test_a_stray_pointer_into_another_connection_faults_only_with_domains(results):
    stray = results["stray"]
    assert (stray.status, stray.lines[:2]) == (SEGFAULT, ["read its own"] * 2)
    assert "read another's" not in stray.stdout and REFUSED in stray.stderr
    assert "read another's" in results["stray control"].check().stdout


def test_the_example(results):
    assert results["wallet"].check().lines == ["the secret of user 42"]
    stray = results["wallet stray"]
    assert stray.status == SEGFAULT and "the secret" not in stray.stdout
