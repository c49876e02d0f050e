"""What users type on the host, against the real system."""

import pytest

from harness import Console, compile_program, run, run_each

HELLO = r"""
#include <math.h>
#include <stdio.h>

static const char *greeting = "hello"; /* needs a relocation */

int main(int argc, char **argv)
{
    printf("%s %s %.3f %.1Lf\n", greeting, argv[1], sqrt(argc), 2.5L);
    return 3;
}
"""


@pytest.mark.parametrize("firmware", ["bios", "uefi"])
def test_stdout_is_the_commands_and_stderr_the_kernels(firmware):
    result = run(
        "echo one; echo two; no-such-program 2> /dev/null", options=["--firmware", firmware]
    )
    assert (result.status, result.stdout) == (127, "one\ntwo\n"), result
    assert result.stderr.rstrip().endswith("chcore: power off, status 127")


def test_added_programs_run_in_both_placements_and_added_files_win(tmp_path):
    hello = compile_program(tmp_path, "hello", HELLO, "-O2")
    results = run_each(
        {"user": "hello user", "kernel": "lift hello kernel", "file": "cat /www/index.html"},
        add={"/bin/hello": hello, "/www/index.html": "replaced"},
    )
    for placement in ("user", "kernel"):
        result = results[placement]
        assert (result.status, result.stdout) == (3, f"hello {placement} 1.414 2.5\n"), result
    assert results["file"].stdout == "replaced"


def test_a_terminal_gets_a_shell_and_poweroff_ends_the_run():
    with Console() as console:
        assert console.command("echo hi") == "hi\n"
        console.terminal.send("poweroff\r")
        assert console.wait() == 0
