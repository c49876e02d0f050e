"""The shell and its utilities, in scripts and on a terminal."""

import json

import pytest

from harness import BUILD, Console, run, run_each

FILES = {
    "/etc/system.conf": "",
    "/go": "go\n",
    "/t/one": "first\n",
    "/t/two": "second",
    "/t/.hidden": "",
    "/t/sub/hi": BUILD / "root" / "bin" / "echo",
    "/t/sub/windows.sh": '\ufeff#!/bin/sh\r\necho "$# $1" \\\r\n  end\r\nexit 4',
    "/t/sub/broken.sh": "echo before\n\n(echo a)\necho after\n",
}

# name: command, output, status
CASES = {
    "quoting": (r"""echo 'a  b' "c  $?" d\ \ e '$?' # f""", "a  b c  0 d  e $?\n", 0),
    "and-or": ("false && echo a || echo b; true || echo c && echo d; false", "b\nd\n", 1),
    "variables": ("a='x  y'; echo $a \"$a\"; unset a; echo [$a]", "x y x  y\n[]\n", 0),
    "environment": ("export a=1; a=2 sh -c 'echo $a'; sh -c 'echo $a'", "2\n1\n", 0),
    "export-whole": ("a='x  y'; export b=$a; echo \"$b\"; unset a b", "x  y\n", 0),
    "background": ("sh -c 'exit 3' & a=$!; sleep 0.1 & wait; echo $?; wait $a", "0\n", 3),
    "background-chain": ("sleep 0.1 && echo late & wait; cd /t & wait; pwd", "late\n/\n", 0),
    "background-input": ("cat & wait $!", "", 0),
    "wait-stranger": ("wait 1", "sh: wait: 1 is not a job of this shell\n", 127),
    "input": ("cat < /t/one; cat /t/two - </t/one", "first\nsecondfirst\n", 0),
    "output": ("echo a >/dev/null; pwd >>/dev/null; echo -n b", "b", 0),
    "errors": ("cat /t/no 2>/dev/null; nobody >/dev/null 2>&1", "", 127),
    "read-only": ("echo a > /t/one; cat /t/one", "sh: /t/one: Read-only file system\nfirst\n", 0),
    "no-input": ("echo a < /t/no", "sh: /t/no: No such file or directory\n", 1),
    "not-found": ("nobody", "sh: nobody: command not found\n", 127),
    "path": (
        "sh -c 'PATH=/t/sub:$PATH; hi $PATH; lift hi b; /bin/lift hi'",
        "/t/sub:/bin\nb\n\n",
        0,
    ),
    "path-once": ("PATH=/t/sub hi a; hi", "a\nsh: hi: command not found\n", 127),
    "path-without-sh": ("sh -c 'PATH=/t/sub; cd && hi a & wait'", "a\n", 0),
    "directory": ("/t", "sh: /t: Is a directory\n", 126),
    "cd": ("cd /t/sub; cd ..; pwd; cat one; ../bin/echo a; cd", "/t\nfirst\na\n", 0),
    "cd-file": ("cd /t/one", "sh: cd: /t/one: Not a directory\n", 1),
    "script": ("sh /t/sub/windows.sh 'x y' z", "2 x y end\n", 4),
    "script-on-input": ("sh < /t/sub/windows.sh", "0  end\n", 4),
    "syntax": (
        "sh /t/sub/broken.sh",
        "before\nsh: /t/sub/broken.sh:3: syntax error: parentheses are not supported; "
        "use sh -c '...'\n",
        2,
    ),
    "binary-script": ("sh /bin/true", "sh: /bin/true: not a script: it holds a NUL byte\n", 126),
    "ls": ("ls /t; ls -l /t/one", "one\nsub\ntwo\n-          6  /t/one\n", 0),
    "ls-all": ("ls -a /t", ".hidden\none\nsub\ntwo\n", 0),
    "ls-missing": ("ls /no /t/one", "ls: /no: No such file or directory\n/t/one\n", 1),
    "dash": ("wc -l - </t/one; grep f - </t/one; head -c1 - </t/one", "1 -\nfirst\nf", 0),
    "options": ("grep F /t/one -in; head -c 2 /t/one; grep -c -- -v /t/one", "1:first\nfi0\n", 1),
    "no-value": ("head -n", "usage: head [-n LINES | -LINES | -c BYTES] [FILE...]\n", 2),
    "bad-option": ("cat -n /t/one", "usage: cat [FILE...]\n", 2),
    "cat-directory": ("cat /t /t/one", "cat: /t: Is a directory\nfirst\n", 1),
}


@pytest.fixture(scope="module")
def results():
    return run_each({"help": "help", **{name: case[0] for name, case in CASES.items()}}, add=FILES)


@pytest.mark.parametrize("name", CASES)
def test_command(results, name):
    assert (results[name].stdout, results[name].status) == CASES[name][1:]


def test_help_lists_the_programs(results):
    programs = results["help"].check().stdout.split("in /bin:")[1].split()
    assert {"sh", "false", "migrate", "poweroff"} <= set(programs)


def test_cat_and_cp_write_only_where_they_were_asked_to():
    commands = {
        "cat": "echo a > /tmp/f; cat /tmp/f - < /tmp/f >> /tmp/f; echo $?; cat /tmp/f",
        "cp": "cd /tmp; rm f; mkdir -p a/b c; cd a/b; cp -r .. /tmp/c; ls /tmp /tmp/c",
    }
    results = run_each(commands)
    complaints = [f"cat: {name}: it is the output too" for name in ("/tmp/f", "standard input")]
    assert results["cat"].lines == [*complaints, "1", "a"]
    assert results["cp"].lines == ["/tmp:", "a", "c", "/tmp/c:", "b"]


def test_last_status_is_the_machines():
    result = run("sleep 1000 &\nsh -c 'exit 42'", add=FILES)
    assert (result.status, result.stdout) == (42, "")


@pytest.fixture(scope="module")
def console():
    with Console(add={**FILES, "/etc/profile": "echo from the profile; greeting=hello"}) as shell:
        yield shell


def process_names(console):
    lines = console.command("ps --json").splitlines()
    return [json.loads(line)["name"] for line in lines if line.startswith("{")]


def test_profile_runs_first(console):
    assert "from the profile\n" in console.banner
    assert console.command("echo $greeting") == "hello\n"


UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
HOME, END, DELETE = "\x1b[H", "\x1b[4~", "\x1b[3~"

EDITS = {
    "backspace": ("echo abx\x7fcx\b", "abc"),
    "arrows": (f"echo ad{LEFT * 2}{RIGHT}bc", "abcd"),
    "home-end": (f"cho a{HOME}e{END}b\x01\x05c", "abc"),
    "delete": (f"echo axyb{LEFT * 3}{DELETE}\x04", "ab"),
    "kill-line": (f"junk\x15echo abc{LEFT}\x0b", "ab"),
    "kill-word": ("echo a junk \x17b", "a b"),
    "utf-8": (f"echo é€x{LEFT}\x7fü", "éüx"),
    "edges": (f"\x7f{LEFT}echo a{RIGHT}{DELETE}\x1b[15~", "a"),
}


@pytest.mark.parametrize("name", EDITS)
def test_editing(console, name):
    keys, output = EDITS[name]
    assert console.command(keys) == output + "\n"


def test_screen_shows_the_edited_line(console):
    console.terminal.send(f"echo junk abc{LEFT * 3}\x17x{END}\x7f\r")
    console.terminal.expect("\r*\n")
    screen, column = [], 0
    for character in console.terminal.before:
        if character != "\b":
            screen[column : column + 1] = character
        column += -1 if character == "\b" else 1
    assert ("".join(screen).rstrip(), console.prompt()) == ("echo xab", "xab\n")


def test_history(console):
    console.command("echo one")
    console.command("echo two")
    assert console.command(UP * 2) == "one\n"
    assert console.command(f"{UP * 2}!") == "two!\n"
    assert console.command(f"echo draft{UP * 2}{DOWN * 3}") == "draft\n"


def test_unfinished_line_asks_for_more(console):
    console.terminal.send("echo 'a\r")
    console.terminal.expect("> $")
    assert console.command("b'") == "a\nb\n"


def test_overlong_line_is_not_run(console):
    assert console.command("echo " + "x" * 4090) == "x" * 4090 + "\n"
    assert console.command("echo " + "x" * 4091).endswith("and was not run\n")


def test_ctrl_c_drops_the_line_and_spares_the_next(console):
    console.terminal.send("echo never")
    console.terminal.expect("never")
    console.terminal.send("\x03")
    assert console.prompt() == "^C\n"
    assert console.command("sleep 0.2; echo $?") == "0\n"


@pytest.mark.parametrize(
    "job",
    [
        "sh -c 'echo go; sleep 1000'",
        "lift sh -c 'sleep 1000 & echo go; wait'",
        "cat /go -",
        "echo go; wait",
    ],
)
def test_ctrl_c_ends_the_foreground_job_only(console, job):
    console.command("sleep 2000 &")
    console.terminal.send(f"{job}; echo never\r")
    console.terminal.expect("\ngo\r*\n")
    console.terminal.send("\x03")
    assert "never" not in console.prompt()
    assert console.command("echo $?") == "130\n"
    assert process_names(console) == ["procmgr", "sh", "sleep", "ps"]
    assert "ended with status 143" in console.command("kill $!")


def test_inner_shell_keeps_ctrl_c(console):
    outer = console.command("echo $$")
    console.command("sh -c sh; echo back")
    inner = console.command("echo $$")
    console.terminal.send("\x03")
    console.prompt()
    assert console.command("echo $$") == inner != outer
    console.terminal.send("\x04")
    assert console.prompt().endswith("back\n")
    assert console.command("echo $$") == outer


def test_shell_is_restarted_and_poweroff_ends_the_run():
    with Console(add={**FILES, "/etc/profile": "echo from the profile"}) as shell:
        first = shell.command("echo $$")
        assert "from the profile" not in shell.command("kill sh")
        assert shell.command("echo $$").splitlines()[-1] != first.strip()
        shell.terminal.send("poweroff\r")
        assert shell.wait() == 0
