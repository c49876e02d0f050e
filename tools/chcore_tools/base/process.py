"""Running other programs, so that a failure names its cause and no child outlives the tool."""

from __future__ import annotations

import ctypes
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from .errors import ToolError, say

Command = Sequence["str | Path"]

_PR_SET_PDEATHSIG = 1
_PROGRESS_SECONDS = 15


def dying_with_parent(number: signal.Signals = signal.SIGKILL) -> Callable[[], None]:
    """A `preexec_fn` that has Linux signal the child when we end, even by SIGKILL."""
    parent, prctl = os.getpid(), ctypes.CDLL(None).prctl

    def arrange() -> None:
        prctl(_PR_SET_PDEATHSIG, int(number), 0, 0, 0)
        if os.getppid() != parent:
            os._exit(1)

    return arrange


def cause(text: str) -> str:
    """The line of a failed program's output that most likely says why it failed."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    errors = [line for line in lines if re.search(r"^E: |\berror:|FAILURE", line, re.IGNORECASE)]
    # pip takes an index that it cannot read for an empty one, and then blames the package.
    if any("No matching distribution" in line for line in errors):
        errors[:0] = [line for line in lines if line.startswith("Could not fetch URL")]
    return errors[0] if errors else lines[-1] if lines else "no message"


def output(command: Command, stdin: str = "") -> str:
    """What a quick command prints."""
    result = subprocess.run(
        command, input=stdin, capture_output=True, text=True, errors="replace", check=False
    )
    if result.returncode != 0:
        raise ToolError(f"{Path(command[0]).name} failed: {cause(result.stderr)}")
    return result.stdout


def captured(
    command: Command, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """Runs a command that may be long, and gives its status and both of its streams."""
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
        env=env,
        preexec_fn=dying_with_parent(),
    )


def attempt(command: Command) -> str:
    """What a command says on both of its streams, whether or not it succeeds."""
    result = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    return result.stdout.decode(errors="replace")


def step(what: str, command: Command, cwd: Path, logs: Path) -> None:
    """Run a long command quietly, with a sign of life now and then. A failure keeps its log."""
    logs.mkdir(parents=True, exist_ok=True)
    # A make above us must not pass its variables or its job server down to a library's build.
    env = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL")}
    with tempfile.TemporaryFile(dir=logs) as log:
        child = subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            preexec_fn=dying_with_parent(signal.SIGTERM),
        )
        if _wait_with_progress(what, child) != 0:
            log.seek(0)
            text = log.read().decode(errors="replace")
            kept = logs / (re.sub(r"\W+", "-", what) + ".log")
            kept.write_text(text)
            raise ToolError(f"{what} failed: {cause(text)} (the whole log is {kept})")


def _wait_with_progress(what: str, child: subprocess.Popen[bytes]) -> int:
    start = time.monotonic()
    try:
        while True:
            try:
                return child.wait(_PROGRESS_SECONDS)
            except subprocess.TimeoutExpired:
                say(f"still {what} ({time.monotonic() - start:.0f} s)")
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
