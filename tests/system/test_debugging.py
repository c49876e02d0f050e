"""gdb, gate listings and traces."""

import json
import re
import subprocess

import pytest

from harness import CHCORE, chcore, compile_program, free_port, run_each

PROGRAM = """
int twice(int number) { return 2 * number; }
int main(int argc, char **argv) { return *(volatile int *)(long)twice(argc + 7); }
"""


def test_a_breakpoint_works_before_and_after_a_migration_and_in_an_added_program(tmp_path):
    program = compile_program(tmp_path, "mine", PROGRAM, "-g", "-O0")
    port = str(free_port())
    commands = "migrate pipe kernel; echo a | cat; migrate pipe user; mine; echo b | cat"
    options = ["--accel", "tcg", "--cpus", "1", "--gdb-port", port, "--timeout", "200"]
    ring = 'printf "ring %d\\n", $cs & 3'
    steps = ["break pipe_dispatch", "break twice", "continue", ring, "disable 1", "continue"]
    steps += ["print &environ", "chcore-ps", "enable 1", "continue", ring, "delete", "detach"]
    boot = [*CHCORE, "run", *options, "--add", f"{program}:/bin/", "-c", commands]
    with subprocess.Popen(
        boot, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as machine:
        try:
            assert any(f"`chcore gdb --gdb-port {port}`" in line for line in machine.stderr)
            arguments = [word for step in steps for word in ("-ex", step)]
            session = chcore("gdb", "--gdb-port", port, "-batch", *arguments, timeout=200)
            output = machine.communicate(timeout=200)[0]
        finally:
            machine.kill()
    assert re.findall(r"^ring (\d)", session.stdout, re.M) == ["0", "3"], session
    assert "twice (number=8)" in session.stdout
    assert "(char ***) 0x" in session.stdout
    assert re.search(r"\d+ tcpip +0x", session.stdout)
    assert output.endswith("b\n")


def test_a_gate_is_listed_without_its_tokens():
    results = run_each(
        {"gate": "gates --disassemble socket tcpip", "none": "gates --disassemble httpd socket"}
    )
    listing = results["gate"].stdout
    assert listing.count("wrpkru") == 3  # there, back, and back from a busy server
    assert listing.count("$<token>") == listing.count("$<tail>") == 6
    assert "in socket (key" in listing and "in tcpip (key" in listing
    assert results["none"].status == 1
    assert "no such gate" in results["none"].stdout


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trace")
    program = compile_program(folder, "mine", PROGRAM)
    commands = "httpload -n 2; migrate tcpip user; httpload -n 2; mine; true"
    options = ["--accel", "tcg", "--timeout", "120", "--add", f"{program}:/bin/"]
    chcore("trace", "-c", commands, "-o", folder / "t.json", *options, timeout=150).check()
    return json.loads((folder / "t.json").read_text())["traceEvents"]


def calls(events, client, server):
    wanted = {"client": client, "server": server}.items()
    return [event for event in events if event["ph"] == "X" and event["args"].items() >= wanted]


def test_a_trace_shows_how_calls_were_carried_on_each_side_of_a_migration(events):
    (migration,) = [event for event in events if event.get("cat") == "migration"]
    assert migration["name"] == "migrate tcpip to user"
    seen = {
        (call["ts"] > migration["ts"], call["args"]["carried_by"])
        for call in calls(events, "socket", "tcpip")
    }
    assert seen == {(False, "gate"), (True, "kernel")}


def test_a_trace_nests_a_chain_of_calls_on_one_track(events):
    inner = calls(events, "tcpip", "loopback")[-1]
    assert any(
        outer["tid"] == inner["tid"]
        and outer["ts"] < inner["ts"]
        and inner["ts"] + inner["dur"] < outer["ts"] + outer["dur"]
        for outer in calls(events, "socket", "tcpip")
    )


def test_a_trace_shows_faults(events):
    names = {event["name"] for event in events if event.get("cat") == "fault"}
    assert {"mine crashed", "page fault in httpd"} <= names
    (crash,) = [event["args"] for event in events if event["name"] == "mine crashed"]
    assert crash["address"] == "0x10" != crash["instruction"]
