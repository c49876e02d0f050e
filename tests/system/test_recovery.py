"""Servers that die or spin are restarted, and their clients carry on."""

import re

import pytest

from harness import BUILD, ROOT, case_names, compile_program, guest_cases, run_each

FRAGILE = {
    "front": "kernel,restarts=100,backoff=0,spin=200ms",
    "back": "user,restarts=100,backoff=0,spin=600ms",
    "hopeless": "user,restarts=3,backoff=150ms",
    "once": "user,restarts=0",
}
SHIPPED = (ROOT / "servers" / "procmgr" / "system.conf").read_text()
FILES = {
    **{f"/srv/{name}": BUILD / "tests" / "guest" / "recovery" for name in FRAGILE},
    "/etc/system.conf": SHIPPED
    + "".join(f"/srv/{name} {policy} serve {name}\n" for name, policy in FRAGILE.items()),
}

SOURCES = ROOT / "tests" / "guest" / "recovery"


def cases_in(*files, cpus):
    names = case_names(*(SOURCES / name for name in files))
    command = " ".join(["recovery", *names])
    options = ["--cpus", cpus]
    return guest_cases("recovery", command, names=names, add=FILES, options=options, timeout=400)


test_restarts = cases_in("restarts.c", "spinning.c", cpus=2)
test_nothing_leaks = cases_in("leaks.c", cpus=1)

WEB = ["loopback", "tcpip", "socket", "httpd"]
CRASHER = """
__attribute__((noipa)) void inner(int *address) { *address = 1; }
__attribute__((noipa)) int outer(void) { inner(0); return 0; }
int main(void) { return outer() + 1; }
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    crasher = compile_program(tmp_path_factory.mktemp("recovery"), "crasher", CRASHER)
    again = "sleep 0.5; httpload -n 20 -c 2 --json && ps --json"
    commands = {
        **{f"{name}-kernel": f"migrate {name} kernel; kill {name}; {again}" for name in WEB},
        **{f"{name}-user": f"migrate {name} user; kill {name}; {again}" for name in WEB},
        "all": f"kill {' '.join(WEB)}; {again}",
        "fs": "echo kept > /tmp/a; sync; kill fs; cat /tmp/a",
        "stopped": "kill --no-restart tcpip; sleep 0.2; ps --json; httpload -n 1",
        "by-hand": "tcpip & sleep 1; " + again,
    }
    config = SHIPPED + "crasher kernel,restarts=4,backoff=10ms\ntrue user\n"
    return run_each(commands, add={"/bin/crasher": crasher, "/etc/system.conf": config})


@pytest.mark.parametrize(("placement", "restarts"), [("kernel", 1), ("user", 2)])
@pytest.mark.parametrize("name", WEB)
def test_httpd_serves_again(results, name, placement, restarts):
    load, *processes = results[f"{name}-{placement}"].check().json()
    assert (load["requests"], load["failed"]) == (20, 0)
    (row,) = [row for row in processes if row["name"] == name]
    assert (row["placement"], row["restarts"]) == (placement, restarts)


def test_only_what_was_killed_is_restarted(results):
    _, *processes = results["all"].check().json()
    assert {row["name"]: row["restarts"] for row in processes if row["restarts"]} == dict.fromkeys(
        WEB, 3
    )


def test_synced_data_outlives_fs(results):
    assert results["fs"].check().lines == ["kept"]


def test_stopped_server_stays_dead_until_it_is_run_by_hand(results):
    assert results["stopped"].status == 1
    assert "tcpip" not in [row["name"] for row in results["stopped"].json()]
    assert results["by-hand"].check().json()[0]["failed"] == 0


def test_crash_loop_backs_off_and_ends(results):
    log = results["all"].stderr
    assert re.findall(r"restarting crasher in (\d+) ms", log) == ["0", "10", "20", "40"]
    assert "crasher has failed 5 times in a row; giving up" in log
    assert len(re.findall(r"started crasher \(pid \d+\), placed kernel", log)) == 5
    assert len(re.findall(r"crasher \(pid \d+\) #0 0x\w+ \(inner\+", log)) == 5
    assert re.search(r"crasher \(pid \d+\) #\d 0x\w+ \(main\+", log)


def test_program_that_finishes_is_not_restarted(results):
    assert results["all"].stderr.count("started true ") == 1
