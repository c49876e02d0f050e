"""Turns the `ok NAME` and `FAIL NAME: why` lines of one run into separate pytest cases."""

import functools
import re

import pytest

from chcore_tools.base.paths import ROOT

from .host import run

_EXIT = "exit-status"


def case_names(*sources, macro="TEST"):
    """The TESTs (see tests/guest/cases.h) in these C files or folders."""
    files = [f for s in sources for f in (sorted(s.rglob("*.c")) if s.is_dir() else [s])]
    pattern = re.compile(rf"^{macro}\((\w+)\)", re.M)
    return [name for file in files for name in pattern.findall(file.read_text())]


def parse_cases(output):
    """Case name -> None if it passed, or why it failed. A name fails if any line says so."""
    outcomes = dict.fromkeys(re.findall(r"^ok (\S+)$", output, re.M))
    return {**outcomes, **dict(re.findall(r"^FAIL (\S+?): ?(.*)$", output, re.M))}


def guest_cases(program, command=None, *, names=None, programs=(), **machine):
    """Makes a test function: assign it to a `test_` name in a module.

    The machine boots once, with the TEST program in /bin, and runs `command` (by default the
    program). The cases are the TESTs in tests/guest/PROGRAM, unless `names` lists them. One more
    case checks the exit status, which catches a crash and a failure under an unlisted name.
    """
    names = case_names(ROOT / "tests" / "guest" / program) if names is None else list(names)
    assert names, f"{program} has no cases"

    @functools.cache
    def boot():
        return run(command or program, programs=[program, *programs], **machine)

    @pytest.mark.parametrize("case", [*names, _EXIT])
    def test(case):
        result = boot()
        outcomes = parse_cases(result.stdout)
        if case == _EXIT:
            if result.status != 0 or any(why is not None for why in outcomes.values()):
                pytest.fail(str(result), pytrace=False)
        elif case not in outcomes:
            last = "\n".join(result.stderr.splitlines()[-5:])
            pytest.fail(f"no result; the run ended with {result.status}:\n{last}", pytrace=False)
        elif outcomes[case] is not None:
            pytest.fail(outcomes[case], pytrace=False)

    return test
