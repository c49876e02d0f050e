"""Which of the suite's tests count. A test's name is like `sem_wait/1-1`."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from ..base.errors import UsageError

# The speculative tests lie one folder deeper, and so are never found.
_LEFT_OUT = ("aio_*", "lio_*", "mq_*", "sched_*", "timer_*", "shm_*", "clock_settime")
_LEFT_OUT_TOO = ("mlock", "mlockall", "munlock", "munlockall")


class Outcome(NamedTuple):
    kind: str
    output: str = ""


PASSED = Outcome("passed")


def source(tree: Path, name: str) -> Path:
    return tree / "conformance" / "interfaces" / f"{name}.c"


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern.rstrip('/')}/*")


def choose(tree: Path, patterns: Sequence[str]) -> list[str]:
    """The tests that the patterns name, or all. A pattern names tests or whole functions."""
    found = (tree / "conformance" / "interfaces").glob("*/[0-9]*-[0-9]*.c")
    names = sorted(f"{path.parent.name}/{path.stem}" for path in found)
    names = [n for n in names if not any(_matches(n, out) for out in _LEFT_OUT + _LEFT_OUT_TOO)]
    for pattern in patterns:
        if not any(_matches(name, pattern) for name in names):
            raise UsageError(
                f"no test that counts is named '{pattern}'; try sem_wait/1-1 or 'sem_*'"
            )
    return [name for name in names if not patterns or any(_matches(name, p) for p in patterns)]
