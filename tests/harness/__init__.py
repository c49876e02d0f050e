"""What tests use to drive ChCore. Everything goes through `tools/chcore`, as a user would.

run("echo hi")                        one boot; gives .status, .stdout, .stderr
run_each({"a": "ps", "b": "free"})    one boot; gives such a result for each command
test_x = guest_cases("x")             one boot; a pytest case for each TEST of tests/guest/x
with Console() as console: ...        the shell on a terminal
"""

from chcore_tools.base.paths import BUILD, ROOT

from .cases import case_names, guest_cases, parse_cases
from .console import Console
from .host import CHCORE, Result, chcore, compile_program, free_port, run, run_each
from .qemu_flags import add_qemu_flags

__all__ = [
    "BUILD",
    "CHCORE",
    "ROOT",
    "Console",
    "Result",
    "add_qemu_flags",
    "case_names",
    "chcore",
    "compile_program",
    "free_port",
    "guest_cases",
    "parse_cases",
    "run",
    "run_each",
]
