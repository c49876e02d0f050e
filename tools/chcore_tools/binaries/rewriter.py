"""Runs the host's build of the rewriter, for `scan`, `rewrite` and `survey`."""

from __future__ import annotations

import subprocess
from pathlib import Path
from typing import NamedTuple

from ..base import paths
from ..base.errors import ToolError, describe
from ..setup import builder

STATUS_BAD_INPUT = 2
_TOOL = "rewrite-elf"


class Site(NamedTuple):
    file: str
    address: int
    sequence: str
    symbol: str
    in_function: bool
    outcome: str
    reason: str

    @property
    def removed(self) -> bool:
        return self.outcome == "removed"

    def __str__(self) -> str:
        return f"{self.file}: {self.sequence} at {self.address:#x} ({self.symbol or 'no symbol'})"


def build() -> None:
    builder.build([_TOOL])


def _run(action: str, file: Path, *more: Path) -> list[Site]:
    try:
        file.stat()
    except OSError as error:
        raise ToolError(describe(error), STATUS_BAD_INPUT) from None
    done = subprocess.run(
        [paths.HOST_TOOLS / _TOOL, action, file, *more], capture_output=True, text=True, check=False
    )
    if done.returncode not in (0, 1):
        problem = done.stderr.strip() or f"{_TOOL} ended with status {done.returncode}"
        raise ToolError(f"{file}: {problem}", STATUS_BAD_INPUT)
    return [
        Site(str(file), int(address), sequence, symbol, inside == "1", outcome, reason)
        for address, sequence, symbol, inside, outcome, reason in (
            line.split("\t") for line in done.stdout.splitlines()
        )
    ]


def scan(file: Path) -> list[Site]:
    return _run("scan", file)


def rewrite(file: Path, output: Path | None = None) -> list[Site]:
    """What became of each sequence. `output` is written even if some are left."""
    return _run("rewrite", file, *([output] if output else []))
