"""Who may manage other processes, change the whole system, read the console and fill the log."""

import re

import pytest

from harness import BUILD, run_each

ADMIN = "kill migrate lift placement audit cache"

# The command, and the line that it prints: the role, and what the process was allowed.
CASES = {
    "authority command": f"command: {ADMIN} console",
    "lift authority command": f"command: {ADMIN} console",
    "authority command & wait": f"command: {ADMIN}",
    "true && authority command & wait": f"command: {ADMIN}",
    "authority with-orphan | cat": f"orphan: {ADMIN}",
    "authority server & wait": "server:",
    "lift authority server & wait": "server:",
    "authority server": "server: console",
    "authority nameless & wait": "nameless:",
    "authority renounced & wait": "renounced:",
    "authority with-worker & wait": "worker:",
    "authority keeper & wait": f"keeper: {ADMIN}",
    "authority with-keeper & wait": "keeper:",
    "authority refused & wait": f"refused: {ADMIN}",
}

CONFIG = """
ramdisk        kernel
fs             kernel
pipe           user
/srv/bystander user,nowait 1000
/srv/plain     user        plain
/srv/boss      user,admin  renounced
"""


@pytest.fixture(scope="module")
def results():
    probe = BUILD / "tests" / "guest" / "authority"
    files = {
        "/etc/system.conf": CONFIG,
        "/srv/bystander": BUILD / "root" / "bin" / "sleep",
        "/srv/plain": probe,
        "/srv/boss": probe,
    }
    others = ["lift authority power-off", "authority flood", "authority count"]
    commands = {command: command for command in ("true", *CASES, *others)}
    return run_each(commands, add=files, programs=["authority"], options=["--icount"])


@pytest.mark.parametrize("command", CASES)
def test_what_the_shell_starts(results, command):
    assert results[command].check().lines == [CASES[command]]


def test_what_system_conf_starts(results):
    assert sorted(results["true"].lines) == ["plain:", f"renounced: {ADMIN} console"]


def test_a_server_cannot_power_off(results):
    results["lift authority power-off"].check()


def test_a_flood_of_log_lines_is_slowed_and_loses_none(results):
    result = results["authority flood"].check()
    assert int(result.stdout) >= 900  # ms: a hundred lines at once, and then a hundred a second
    assert re.findall(r"\[authority\] line (\d+)", result.stderr) == list(map(str, range(200)))


def test_only_an_admin_can_have_the_kernel_count_gate_calls_again_and_again(results):
    as_admin, otherwise = map(int, results["authority count"].check().stdout.split())
    assert otherwise * 3 < as_admin
