"""libc in the guest, in both placements."""

import re

import pytest

from harness import ROOT, Console, compile_program, guest_cases, run_each

FIXTURE = {"/fixture/digits": "0123456789", "/fixture/empty": "", "/fixture/deep/café": "x"}
PLACEMENTS = {"user": "", "kernel": "lift "}
PROBES = ("spawn", "exit", "outlive", "assert", "free")

test_user = guest_cases("libc", add=FIXTURE)
test_kernel = guest_cases("libc", "lift libc", add=FIXTURE)


def test_every_function_that_the_manual_lists_links(tmp_path):
    table = (ROOT / "docs/libc.md").read_text().partition("## Start and end")[0]
    cells = [line.split("|")[2] for line in table.splitlines() if line.startswith("| ")]
    names = re.findall(r"`(\w+)`", " ".join(cells))
    assert len(names) > 100
    # <stdio.h> gives these two the names that newlib has for them.
    symbols = [f"__{name}" if name in ("getline", "getdelim") else name for name in names]
    flags = [f"-Wl,--require-defined={symbol}" for symbol in symbols]
    compile_program(tmp_path, "all", "int main(void) { return 0; }", *flags)


@pytest.fixture(scope="module")
def probes():
    commands = {
        f"{placement}-{name}": f"{prefix}libc_probe {name}"
        for placement, prefix in PLACEMENTS.items()
        for name in PROBES
    }
    return run_each(commands, programs=["libc_probe"], add=FIXTURE)


@pytest.fixture(params=PLACEMENTS)
def probe(request, probes):
    return lambda name: probes[f"{request.param}-{name}"]


def test_child_gets_arguments_environment_directory_and_input(probe):
    expected = "[probe][start][][two words]{A=1}{B=} in /fixture/deep reads 456789"
    assert probe("spawn").check().lines == [expected]


def test_exit_runs_handlers_and_flushes_while_stdin_is_held(probe):
    assert (probe("exit").status, probe("exit").lines) == (42, ["main atexit destructor"])


def test_threads_outlive_main_and_the_last_runs_the_handlers(probe):
    assert probe("outlive").check().lines == ["outlive after main atexit destructor"]


def test_failed_assertion_aborts(probe):
    assert probe("assert").status == 134
    assert 'assertion "!arguments" failed' in probe("assert").stdout


def test_double_free_aborts(probe):
    assert probe("free").status == 134
    assert "free(): the block is not in use" in probe("free").stderr


@pytest.fixture(scope="module")
def console():
    with Console(programs=["libc_probe"]) as booted:
        yield booted


def converse(console, command, *exchanges):
    """Types each string of keys, and checks all that appears in answer."""
    terminal = console.terminal
    terminal.send(command + "\r")
    terminal.expect(r"ready\r*\n")
    for keys, answer in exchanges:
        terminal.send(keys)
        shown = ""
        while len(shown) < len(answer):
            shown += terminal.read_nonblocking(1, terminal.timeout).replace("\r", "")
        assert shown == answer
    console.prompt()
    assert console.command("echo $?") == "0\n"


@pytest.mark.parametrize("prefix", PLACEMENTS.values(), ids=PLACEMENTS)
class TestConsole:
    def test_cooked_mode_edits_and_echoes(self, console, prefix):
        converse(
            console,
            f"{prefix}libc_probe cooked",
            ("ab\x7fc\r", "ab\b \bc\n<61630a>\n"),
            ("é\x7f\x7fxy\x15z\r", "é\b \bxy\b \b\b \bz\n<7a0a>\n"),
            ("\x1b\r", "^[\n<1b0a>\n"),
            ("ab\x04", "ab<6162>\n"),
            ("\x04", "<>\n"),
        )

    def test_raw_mode_gives_each_key(self, console, prefix):
        keys = [(key, f"<{ord(key):02x}>\n") for key in "a\r\x7f\x04q"]
        converse(console, f"{prefix}libc_probe raw", *keys)

    def test_poll_waits_for_a_whole_line_among_other_kinds(self, console, prefix):
        converse(console, f"{prefix}libc_probe poll", ("ab", "ab"), ("c\r", "c\npolled abc\n"))
