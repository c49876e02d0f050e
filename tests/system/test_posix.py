"""Pipes, inheritance and signals from C; pipelines and filters from the shell."""

import pytest

from harness import ROOT, Console, compile_program, guest_cases, run, run_each

test_in_ring_3 = guest_cases("posix")
test_lifted = guest_cases("posix", "lift posix")

FILES = {
    "/t/fruit": "apple pie\nBanana\n\ncherry a.c\nabc",
    "/t/numbers": "".join(f"{n}\n" for n in range(30000)),
    "/t/binary": b"a\0needle\nb\n",
}

# name: command, output, status
CASES = {
    "two-stages": ("echo a b | wc", "1 2 4\n", 0),
    "many-stages": ("cat /t/numbers | cat | lift cat | grep 2999 | wc -l", "13\n", 0),
    "last-status": ("false | true && true | false || echo no; true | sh -c 'exit 3'", "no\n", 3),
    "early-reader": ("cat /t/numbers /t/numbers | head -2", "0\n1\n", 0),
    "errors-too": ("cat /t/no 2>&1 | wc -l", "1\n", 0),
    "redirect-wins": ("echo a | head -1 </t/fruit; echo b >/dev/null | wc -c", "apple pie\n0\n", 0),
    "builtins": ("pwd | cat; cd /t | true; a=1 | true; pwd; echo [$a]", "/\n/\n[]\n", 0),
    "missing-stage": ("nobody 2>/dev/null | wc -c; echo a | nobody 2>/dev/null", "0\n", 127),
    "background": ("echo a | cat & wait $!", "a\n", 0),
    "script-on-a-pipe": ("echo 'echo a | wc -c' | sh", "2\n", 0),
    "wc-files": ("wc -lc /t/fruit /t/binary", "4 32 /t/fruit\n2 11 /t/binary\n6 43 total\n", 0),
    "wc-missing": ("wc /t/no", "wc: /t/no: No such file or directory\n", 1),
    "wc-directory": ("wc /t", "wc: /t: Is a directory\n", 1),
    "head": ("head /t/numbers | wc -l; head -n 0 /t/fruit; head -c 3 /t/fruit", "10\napp", 0),
    "head-bad-count": ("head -n x 2>/dev/null", "", 2),
    "grep-regex": ("grep 'a.c$' /t/fruit", "cherry a.c\nabc\n", 0),
    "grep-fixed": ("grep -Fn a.c /t/fruit", "4:cherry a.c\n", 0),
    "grep-extended": ("grep -iE '^(b|z)[a-n]+$' /t/fruit", "Banana\n", 0),
    "grep-count": ("grep -vc a /t/fruit; grep -c '' /t/fruit", "1\n5\n", 0),
    "grep-files": ("grep -c needle /t/fruit /t/binary", "/t/fruit:0\n/t/binary:1\n", 0),
    "grep-nothing": ("grep kiwi /t/fruit", "", 1),
    "grep-bad-pattern": ("grep '[' /t/fruit", "grep: [: brackets ([ ]) not balanced\n", 2),
}


@pytest.fixture(scope="module")
def results():
    return run_each({name: case[0] for name, case in CASES.items()}, add=FILES)


@pytest.mark.parametrize("name", CASES)
def test_command(results, name):
    assert (results[name].stdout, results[name].status) == CASES[name][1:]


def test_without_the_server_the_shell_says_so():
    result = run("echo a | cat", add={"/etc/system.conf": ""})
    assert result.stdout == "sh: cannot make a pipe: the server `pipe` is not running\n"
    assert result.status == 1


def test_pipes_work_without_rdrand(tmp_path):
    no_entropy = "int getentropy(void *bytes, unsigned long size) { return -1; }"
    server = compile_program(tmp_path, "pipe", no_entropy, *(ROOT / "servers/pipe").glob("*.c"))
    assert run("echo a | cat", add={"/bin/pipe": server}).stdout == "a\n"


def test_ctrl_c_ends_a_pipeline_and_three_end_a_program_that_catches_it():
    with Console(timeout=40) as console:
        console.terminal.send("sleep 1000 | sh -c 'echo up; sleep 1000' | cat\r")
        console.terminal.expect("\nup")
        console.terminal.send("\x03")
        console.prompt()
        assert console.command("echo $?; ps | grep -c sleep") == "130\n0\n"

        # sqlite3 catches it. In a pipeline, the first would end its input, and so sqlite3 too.
        console.terminal.send("sqlite3 :memory: '.shell echo up; sleep 1000'\r")
        console.terminal.expect("\nup")
        console.terminal.send("\x03" * 3)
        console.prompt()
        assert console.command("echo $?") == "130\n"
