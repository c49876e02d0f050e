"""Keeps one guest running, in which all the probes of a configure script run."""

from __future__ import annotations

import secrets
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..base import paths, process
from ..base.errors import ToolError
from ..emulator import devices
from ..emulator.machine import HOST_ADDRESS

VARIABLE = "CHCORE_PROBES"  # tells compiler.sh that a program is a probe

_SERVER = "/libexec/probes"
_GUEST_PORT = 7
_LIFETIME_SECONDS = 4 * 3600


@contextmanager
def guest() -> Iterator[Path]:
    """Gives the value for VARIABLE. A probe that got no answer fails the whole block."""
    port, password = devices.any_port(), secrets.token_hex(16)
    command = [sys.executable, str(paths.TOOL), "run", "--accel", "tcg", "--cpus", "1"]
    command += ["--timeout", str(_LIFETIME_SECONDS), "--port", f"{port}:{_GUEST_PORT}"]
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryFile() as log:
        folder = Path(name)
        # Other users of this machine can reach the port and read a command line, but not this.
        (folder / "commands").write_text(f"{_SERVER} {_GUEST_PORT} {password}")
        (folder / "address").write_text(f"{HOST_ADDRESS} {port} {password}")
        client = [sys.executable, "-IS", str(Path(__file__).with_name("probe.py")), name]
        (folder / "head").write_text(f'#!/bin/sh\nexec {shlex.join(client)} "$0" "$@"\n')
        with (folder / "commands").open() as commands:
            machine = subprocess.Popen(
                command,
                stdin=commands,
                stdout=subprocess.PIPE,
                stderr=log,
                preexec_fn=process.dying_with_parent(),
            )
        with machine:
            try:
                if not machine.stdout or machine.stdout.readline() != b"ready\n":
                    log.seek(0)
                    cause = process.cause(log.read().decode(errors="replace"))
                    raise ToolError(f"the guest for the probes did not start: {cause}")
                yield folder
            finally:
                machine.terminate()
                if (folder / "failure").exists():
                    cause = (folder / "failure").read_text()
                    raise ToolError(f"a probe could not be run in the guest: {cause}; try again")
