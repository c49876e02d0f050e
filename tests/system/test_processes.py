"""procmgr, and the commands that manage processes."""

import errno
import re
import struct
import subprocess

import pytest

from harness import BUILD, compile_program, guest_cases, run, run_each

NO_SERVERS = {"/etc/system.conf": ""}

test_processes = guest_cases("processes", add=NO_SERVERS)

WRPKRU = """
__attribute__((noinline)) void set_keys(void) { __asm__ volatile("wrpkru"::"a"(0),"c"(0),"d"(0)); }
int main(void) { set_keys(); return 5; }
"""

REFUSED_FILES = {
    "empty": "it is empty",
    "text": "not an ELF file",
    "script": "sh FILE",
    "truncated": "truncated",
    "arm": "another machine",
    "linux": "Linux program",
    "static-linux": "Linux program",
    "entry": "outside its code",
}


def bad_files(folder):
    good = (BUILD / "root" / "bin" / "true").read_bytes()
    (folder / "linux.c").write_text("int main(void) { return 0; }")
    for name, flag in (("linux", "-pie"), ("static-linux", "-static-pie")):
        subprocess.run(["gcc", "-fPIE", flag, "-o", name, "linux.c"], cwd=folder, check=True)
    return {
        "empty": b"",
        "text": b"hello\n",
        "script": b"#!\n",
        "truncated": good[:5000],
        "arm": good[:18] + struct.pack("<H", 183) + good[20:],
        "linux": folder / "linux",
        "static-linux": folder / "static-linux",
        "entry": good[:24] + struct.pack("<Q", 0) + good[32:],
    }


COMMANDS = {
    **{name: f"/bad/{name} 2>&1" for name in REFUSED_FILES},
    "huge": "huge",
    "ps": "lift sleep 100 & ps --json; ps; kill $!; wait",
    "migrate": "sleep 100 & migrate sleep kernel; migrate $! kernel; ps --json; migrate $! user;"
    "ps --json; kill sleep; wait $!",
    "migrate-procmgr": "migrate procmgr kernel && lift gates --json && migrate 1 user && gates",
    "kill-procmgr": "kill procmgr",
    "kill-posix": "sleep 100 & kill -s hup -- -$!; wait $!; kill -l $? 9 0; kill -0 -$!",
    "unknown": "migrate nobody user; kill 999 nobody; lift nobody; /bin/lift nobody",
    "ambiguous": "sleep 100 & a=$!; sleep 100 & kill sleep; kill -KILL $a $!; wait $a",
    "lift": "lift processes as ring; echo $?; /bin/lift processes as ring; echo $?;"
    "/bin/lift sh -c 'exit 9'; echo $?; processes as ring",
    "sixteenth": "".join(f"lift sleep 100 & p{i}=$!;" for i in range(15))
    + "lift true; echo $?; sleep 100 & migrate $! kernel; echo $?; ps --json;"
    + "kill $p0; migrate $! kernel; kill $! "
    + " ".join(f"$p{i}" for i in range(1, 15))
    + "; wait; free --json",
    "wrpkru": "lift wrpkru; echo $?; wrpkru",
    "crash": "processes as crash",
    "crash-lifted": "lift processes as crash",
    "usage": "migrate 1 up; ps -x; free x; gates x; kill; sleep x; lift; poweroff 256",
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    files = {f"/bad/{name}": data for name, data in bad_files(folder).items()}
    files["/bin/wrpkru"] = compile_program(folder, "wrpkru", WRPKRU)
    huge = "char big[900 << 20]; int main(void) { return big[1]; }"
    files["/bin/huge"] = compile_program(folder, "huge", huge)
    return run_each(
        COMMANDS, add={**files, **NO_SERVERS}, programs=["processes"], options=["--memory", "256M"]
    )


@pytest.mark.parametrize("name", REFUSED_FILES)
def test_malformed_program_is_refused_with_the_reason(results, name):
    assert results[name].status == 126
    assert results[name].stdout.startswith(f"sh: /bad/{name}: ")
    assert REFUSED_FILES[name] in results[name].stdout


def test_program_larger_than_memory_is_refused(results):
    assert (results["huge"].status, results["huge"].stdout) == (126, "sh: huge: out of memory\n")


def test_ps(results):
    rows = {row["name"]: row for row in results["ps"].check().json()}
    assert list(rows) == ["procmgr", "sh", "sleep", "ps"]
    assert [rows["procmgr"][field] for field in ("pid", "placement", "key")] == [1, "user", None]
    assert rows["sleep"]["placement"] == "kernel"
    assert 1 <= rows["sleep"]["key"] <= 15
    assert rows["sleep"]["parent"] == rows["sh"]["pid"]
    assert all(row["restarts"] == 0 and row["memory_bytes"] > 0 for row in rows.values())
    assert re.search(r"^ +\d+ +\d+ +kernel +\d+ .* sleep$", results["ps"].stdout, re.M)


def test_migrate_moves_and_prints_the_cost(results):
    result = results["migrate"]
    placements = [row["placement"] for row in result.json() if row["name"] == "sleep"]
    assert placements == ["kernel", "user"]
    cost = r"moved to kernel \(ring 0, key \d+\) in [1-9]\d* (cycles|emulated-ticks)"
    assert re.search(cost, result.stdout)
    assert "is already placed kernel" in result.stdout
    assert result.status == 128 + 15


def test_procmgr_migrates_and_gates_shows_the_carrier(results):
    result = results["migrate-procmgr"].check()
    rows = {row["client"]: row for row in result.json() if row["server"] == "procmgr"}
    assert (rows["gates"]["carried_by"], rows["gates"]["kernel_calls"]) == ("gate", 0)
    assert rows["gates"]["gate_calls"] > 0
    assert (rows["sh"]["carried_by"], rows["sh"]["gate_calls"]) == ("kernel", 0)
    assert rows["sh"]["kernel_calls"] > 0
    assert re.search(
        r"^sh \(\d+, user\) +procmgr \(1, user\) +kernel +0 +\d+$", result.stdout, re.M
    )


def test_kill_has_the_forms_of_posix(results):
    *names, no_signal, no_group = results["kill-posix"].lines
    assert names == ["HUP", "KILL"]
    assert no_signal == "kill: 0: no signal has that number"
    assert no_group.endswith("No such process")


def test_procmgr_cannot_be_killed(results):
    assert results["kill-procmgr"].status == 1
    assert "cannot be killed" in results["kill-procmgr"].stdout


def test_unknown_names(results):
    assert results["unknown"].lines == [
        "migrate: nobody: no such process",
        "kill: 999: no such process",
        "kill: nobody: no such process",
        "sh: nobody: command not found",
        "lift: nobody: No such file or directory",
    ]
    assert results["unknown"].status == 127


def test_ambiguous_name_kills_nobody(results):
    assert results["ambiguous"].lines == ["kill: sleep: 2 processes have that name; give a pid"]
    assert results["ambiguous"].status == 128 + 9


def test_lift_runs_in_ring_0_and_passes_the_status(results):
    assert (results["lift"].lines, results["lift"].status) == (["0", "0", "9"], 3)


def test_sixteenth_domain_is_refused_until_a_key_is_free(results):
    result = results["sixteenth"].check()
    refusal = "no protection key is free: all 15 domains are in use"
    assert result.lines[:2] == [f"sh: lift true: {refusal}", "126"]
    assert result.lines[2].endswith(refusal)
    assert result.lines[3] == "1"
    *processes, memory = result.json()
    assert sorted(row["key"] for row in processes if row["key"]) == list(range(1, 16))
    assert "moved to kernel" in result.stdout
    assert memory["free_keys"] == 15


def test_forbidden_code_is_refused_a_domain_but_runs_in_ring_3(results):
    result = results["wrpkru"]
    assert re.search(r"WRPKRU at 0x[0-9a-f]+ \(set_keys\+0x", result.lines[0], re.I)
    assert (result.lines[1], result.status) == ("126", 5)


@pytest.mark.parametrize("name", ["crash", "crash-lifted"])
def test_crash_has_a_reason_and_a_backtrace(results, name):
    assert results[name].status == 128 + 11
    assert results[name].stdout.startswith("sh: processes crashed: ")
    backtrace = r"#0 0x\w+ \(store_badly\S*\+0x\w+\)\n(.*\n)*?.*#\d 0x\w+ \(_start\+0x"
    assert len(re.findall(backtrace, results[name].stderr)) == 2


def test_bad_arguments_print_the_usage(results):
    assert [line.split()[:2] for line in results["usage"].lines] == [
        ["usage:", command.split()[0]] for command in COMMANDS["usage"].split(";")
    ]
    assert results["usage"].status == 2


def test_poweroff_gives_the_status():
    result = run("poweroff 7; echo still here", add=NO_SERVERS)
    assert (result.status, result.stdout) == (7, "")


CONFIG = (
    "\ufeff# saved on Windows\r\n"
    "/srv/early\tuser  as connect late \r\n"
    "/srv/late kernel as serve late  # slow to register\r\n"
    "missing user\r\n"
    "echo sideways\r\n"
    "/srv/plain user as meddle late poweroff\r\n"
    "/srv/boss user,admin as meddle late\r\n"
    "wrpkru kernel\r\n"
    "/data/kv user\r\n"
    "sleep user,nowait 1000"
)


@pytest.fixture(scope="module")
def configured(tmp_path_factory):
    helper = BUILD / "tests" / "guest" / "processes"
    files = {f"/srv/{name}": helper for name in ("early", "late", "plain", "boss")}
    files["/bin/wrpkru"] = compile_program(tmp_path_factory.mktemp("conf"), "wrpkru", WRPKRU)
    commands = {
        "ps": "ps --json",
        "steal": "kill --no-restart late; processes as serve late; echo $?; "
        "processes as serve missing",
        "absent": "processes as connect late",
        "by-hand": "/srv/late as serve late & processes as connect late && ps --json",
    }
    return run_each(commands, add={**files, "/etc/system.conf": CONFIG}, programs=["processes"])


def test_commands_start_after_the_servers_are_ready(configured):
    rows = {row["name"]: row for row in configured["ps"].check().json()}
    assert (rows["late"]["service"], rows["late"]["placement"]) == ("late", "kernel")
    assert "sleep" in rows
    assert "not ready" not in configured["ps"].stderr
    assert re.search(r"early \(pid \d+\) has ended with status 0", configured["ps"].stderr)


def test_configuration_errors_name_the_line_and_cause(configured):
    log = configured["ps"].stderr
    assert "/etc/system.conf:4: /bin/missing: No such file or directory; skipped" in log
    assert (
        "/etc/system.conf:5: the placement must be `user`, `shared` or `kernel`, not `sideways`"
        in log
    )
    assert "/etc/system.conf:8: wrpkru runs in ring 3 instead: its code holds" in log

    assert "/etc/system.conf:9: /data/kv: a program that is listed here must be in the boot" in log


def test_configured_name_is_kept_for_its_program(configured):
    assert configured["steal"].lines == [str(errno.EPERM)]
    assert configured["steal"].status == errno.EPERM
    assert configured["absent"].lines == ["no server has that name"]
    (late,) = [row for row in configured["by-hand"].check().json() if row["name"] == "late"]
    assert (late["service"], late["restarts"]) == ("late", 1)


def test_configured_program_manages_others_only_as_admin(configured):
    log = configured["ps"].check().stderr
    assert re.search(r"plain.*other -1, child 0, migrate -1, lift 0", log)
    assert re.search(r"boss.*other 0, child 0, migrate 1, lift 1", log)


def test_shipped_configuration():
    result = run("ps --json; processes as connect tcpip", programs=["processes"])
    placements = {row["name"]: row["placement"] for row in result.json()}
    assert [placements.get(name) for name in ("loopback", "tcpip", "socket", "httpd")] == [
        "kernel",
        "kernel",
        "kernel",
        "user",
    ]
    assert result.status == errno.EACCES
