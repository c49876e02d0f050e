"""Runs find-uses, which decodes a program to see what it uses of the CPU. See <chcore/uses.h>."""

from __future__ import annotations

import subprocess
from pathlib import Path

from ..base import paths
from ..base.errors import ToolError
from ..setup import builder

_TOOL = "find-uses"


def build() -> None:
    builder.build([_TOOL])


def _run(action: str, file: Path) -> str:
    command = [str(paths.HOST_TOOLS / _TOOL), action, str(file)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        problem = done.stderr.strip().removeprefix(f"{_TOOL}: ")
        raise ToolError(problem or f"{file}: {_TOOL} ended with status {done.returncode}", 2)
    return done.stdout


def find(file: Path) -> tuple[int, str]:
    """The USES_* bits, and the same in words."""
    bits, words = _run("show", file).rstrip("\n").split("\t")
    return int(bits), words


def write(file: Path) -> None:
    """The last step of linking. What is not ELF, a precompiled header say, is left alone."""
    with file.open("rb") as product:
        if product.read(4) != b"\x7fELF":
            return
    _run("write", file)
