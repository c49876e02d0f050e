"""Runs batches of tests in a guest. tests/guest/posix_batch/main.c is the other half."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Sequence

from ..base import paths, process
from ..base.errors import ToolError
from .batches import Batch
from .suite import PASSED, Outcome

_BOOT_SECONDS = 120
_TEST_SECONDS = 5  # on average, on a busy host; the guest has a limit for each
_LOG_LINES = 10
_REPORT = re.compile(r"(.*?)^@ (\S+) (\w+)\n", re.MULTILINE | re.DOTALL)
# The numbers are those of the suite's posixtest.h.
_KINDS = {
    "2": "could not set its test up",
    "4": "needs an option that is absent",
    "5": "tests nothing here",
    "signal": "was ended by a signal",
    "timeout": "ran out of time",
    "unstarted": "could not be started",
}


def _boot(work: Sequence[tuple[Batch, int]]) -> subprocess.CompletedProcess[str]:
    """Each batch comes with the index of its first test that is still to be run."""
    count = sum(len(batch.tests) - first for batch, first in work)
    command = [sys.executable, str(paths.TOOL), "run", "--accel", "tcg", "--hurry"]
    command += ["--timeout", str(_BOOT_SECONDS + count * _TEST_SECONDS)]
    command += [f"--add={batch.program}:/suite/" for batch, _ in work]
    command += ["-c", "\n".join(f"/suite/{batch.program.name} {first}" for batch, first in work)]
    return process.captured(command, {**os.environ, "CHCORE_NO_BUILD": "1"})


def _remaining(batches: Sequence[Batch], outcomes: dict[str, Outcome]) -> list[tuple[Batch, int]]:
    firsts = ([at for at, name in enumerate(b.tests) if name not in outcomes] for b in batches)
    return [(batch, left[0]) for batch, left in zip(batches, firsts) if left]


def run(batches: Sequence[Batch]) -> dict[str, Outcome]:
    """A test that stops its batch or the machine fails, and another boot goes on after it."""
    outcomes: dict[str, Outcome] = {}
    while work := _remaining(batches, outcomes):
        done = _boot(work)
        for output, name, how in _REPORT.findall(done.stdout):
            outcomes[name] = PASSED if how == "0" else Outcome(_KINDS.get(how, "failed"), output)
        log = "\n".join(done.stderr.splitlines()[-_LOG_LINES:])
        if not done.stdout and not re.search(r"^\[", done.stderr, re.MULTILINE):
            raise ToolError(f"the guest did not start: {process.cause(done.stderr)}")
        for batch, first in _remaining(batches, outcomes)[:1]:
            outcomes[batch.tests[first]] = Outcome("stopped the run", log)
    return outcomes
