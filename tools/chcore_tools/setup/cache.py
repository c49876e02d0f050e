"""The folder of third-party things, which several checkouts may share.

An entry is named after a digest of its recipe, so a changed recipe makes a new entry and never
disturbs a checkout that uses the old one. It counts only once it is marked complete: whatever an
interrupted attempt left is thrown away by the next.
"""

from __future__ import annotations

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from ..base import files, paths, process

_COMPLETE = ".complete"


def entry(name: str, recipe: str, make: Callable[[Path], None]) -> Path:
    """The entry's folder. If need be, `make` is first called to fill it."""
    folder = paths.DEPS / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:10]}"
    if (folder / _COMPLETE).exists():
        return folder
    with files.locked(paths.DEPS / f".{name}.lock", f"preparing {name}"):
        if not (folder / _COMPLETE).exists():
            if folder.exists():
                shutil.rmtree(folder)
            folder.mkdir()
            make(folder)
            (folder / _COMPLETE).touch()
    return folder


def step(what: str, command: process.Command, cwd: Path) -> None:
    process.step(what, command, cwd, paths.DEPS / "logs")
