"""A shortage falls on whoever is greedy: servers, the console and modest programs go on."""

import functools

import pytest

from harness import ROOT, case_names, guest_cases, run, run_each

CASES = case_names(ROOT / "tests" / "guest" / "accounts")
# The sweep in a domain migrates to ring 3 and starts a child there, so this one adds little.
REPEATED = ["each_request_is_refused_in_turn_in_ring_3"]


def accounts(names):
    command = " ".join(["accounts", *names])
    return guest_cases("accounts", command, names=names, options=["--memory", "128M"], timeout=300)


test_accounts = accounts([name for name in CASES if name not in REPEATED])
test_accounts_again = pytest.mark.soak(accounts(REPEATED))

# What is taken: by how many programs, and on a machine with how much memory. Servers charge memory
# for pipes and sockets, so only on a large machine is it their tables that run out.
FLOODS = {
    "mappings": (4, "128M"),
    "stacks": (2, "128M"),
    "visits": (2, "128M"),
    "backlogs": (1, "128M"),
    "threads": (5, "512M"),
    "processes": (1, "512M"),
}
LONG_FLOODS = {
    "connections": (17, "2G"),
    "pipes": (17, "2G"),
    "sockets": (4, "2G"),
    "handles": (17, "2G"),
    "locks": (2, "2G"),
    "records": (5, "2G"),
}

LOOK = "sleep 0.1; free --json"


def flood(what, count):
    return {
        (what, "before"): LOOK,
        (what, "take"): f"greed take {what} {count} keeper",
        (what, "bystander"): "greed use",
        (what, "restart"): "kill httpd && kill tcpip && kill fs && ps --json",
        (what, "restarted"): "httpload -n 2 -c 1 && ls /tmp",
        (what, "end"): "kill keeper && greed wait",
        (what, "after"): LOOK,
    }


@functools.cache
def floods_with(memory):
    commands = {}
    for what, (count, its_memory) in (FLOODS | LONG_FLOODS).items():
        if its_memory == memory:
            commands |= flood(what, count)
    return run_each(commands, programs=["greed"], options=["--memory", memory], timeout=900)


def crashed(result):
    lines = result.stderr.splitlines()
    return {line.split()[1] for line in lines if " crashed " in line or " was ended: " in line}


@pytest.mark.parametrize(
    "what", [*FLOODS, *(pytest.param(what, marks=pytest.mark.soak) for what in LONG_FLOODS)]
)
def test_a_job_that_takes_all_it_can_harms_no_other(what):
    results = floods_with((FLOODS | LONG_FLOODS)[what][1])
    for step in ("take", "bystander", "restart", "restarted", "end"):
        results[what, step].check()
    assert crashed(results[what, "end"]) <= {"hog"}
    (before,), (after,) = (results[what, step].json() for step in ("before", "after"))
    for field in ("job_bytes", "processes", "threads"):
        assert after[field] == before[field], field


def test_the_console_works_when_greedy_jobs_have_left_no_room_for_another():
    take = "greed take mappings 1 keeper; " + "greed hog mappings keeper & sleep 0.1; " * 8
    commands = f"{take} {'sleep 999 & ' * 8} kill tcpip && ps --json && poweroff 7"
    result = run(commands, programs=["greed"], options=["--memory", "64M"])
    assert "sh: sleep: out of memory" in result.lines
    assert {line["name"]: line["restarts"] for line in result.json()}["tcpip"] == 1
    assert result.status == 7
    assert crashed(result) <= {"hog", "greed", "sleep"}
