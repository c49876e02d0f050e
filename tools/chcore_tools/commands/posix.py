"""Run the Open POSIX Test Suite's tests of interfaces, and list those that fail, by kind.

A NAME is a test, a function with all its tests, or a pattern for either. With none, every test
that counts is run. The status is 1 if fewer than 85% of them pass. The suite is fetched on first
use.
"""

from __future__ import annotations

import os
import re
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..base import arguments
from ..base.errors import ToolError, say
from ..conformance import batches, boots, suite
from ..setup import builder, libraries

LEAST_PERCENT = 85
_REASON_COLUMNS = 110


def _reason(output: str) -> str:
    """A test's last line, unless that is only its verdict."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    telling = [line for line in lines if not re.fullmatch(r"Test \w+\.?", line)]
    return (telling or lines or [""])[-1][:_REASON_COLUMNS]


def report(outcomes: dict[str, suite.Outcome], verbose: bool) -> None:
    kinds = defaultdict(list)
    for name, outcome in sorted(outcomes.items()):
        kinds[outcome.kind].append(name)
    passed = len(kinds.pop(suite.PASSED.kind, []))
    for kind, names in sorted(kinds.items()):
        print(f"{kind}: {len(names)}")
        for name in names:
            output = outcomes[name].output
            print(f"  {name}: {output if verbose else _reason(output)}".rstrip())
    print(f"{passed} of {len(outcomes)} pass: {100 * passed / len(outcomes):.1f}%", flush=True)
    if 100 * passed < LEAST_PERCENT * len(outcomes):
        raise ToolError(f"fewer than {LEAST_PERCENT}% of the tests pass")


def main(argv: list[str]) -> int:
    parser = arguments.Parser("posix", __doc__, "", "'pthread_rwlock*' sem_wait kill/1-1 -v")
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME")
    add("-v", "--verbose", action="store_true", help="show the end of each failure's output")
    add(
        "-j",
        dest="jobs",
        type=arguments.cpu_count,
        metavar="N",
        help="guests at once (default: CPUs)",
    )
    options = parser.parse_args(argv)
    jobs = options.jobs or len(os.sched_getaffinity(0))

    found = builder.build(["image", batches.MAIN_TARGET], ["run"])
    tree = libraries.tree_of("posixtestsuite")
    names = suite.choose(tree, options.names)
    with tempfile.TemporaryDirectory(prefix="chcore-posix-") as folder:
        say(f"building {len(names)} of the suite's tests")
        newlib = found["CHCORE_NEWLIB_PREFIX"]
        built, outcomes = batches.build(tree, newlib, names, Path(folder), jobs)
        say(f"running {len(names) - len(outcomes)} of them")
        with ThreadPoolExecutor(jobs) as pool:
            for part in pool.map(boots.run, (built[guest::jobs] for guest in range(jobs))):
                outcomes.update(part)
    report(outcomes, options.verbose)
    return 0
