"""Makes SQLite's amalgamation, the one C file that its authors advise building it from."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

from ..base import target
from ..base.errors import say
from . import cache

_GENERATED = ("sqlite3.c", "sqlite3.h", "shell.c")


def _generate(source: Path, prefix: Path) -> None:
    say("making SQLite's amalgamation")
    with tempfile.TemporaryDirectory(dir=prefix) as name:
        work = Path(name)
        # Its makefile cannot bear a space in a path.
        (work / "top").symlink_to(source)
        make = ["make", "-f", "top/main.mk", "TOP=top", f"BCC={target.COMPILER}", *_GENERATED]
        cache.step("making SQLite's amalgamation", make, work)
        for file in _GENERATED:
            shutil.move(work / file, prefix / file)


def build(source: Path) -> Path:
    """The folder that holds sqlite3.c, sqlite3.h and shell.c."""
    recipe = repr((str(source.relative_to(source.parents[1])), _GENERATED))
    return cache.entry("sqlite", recipe, lambda prefix: _generate(source, prefix))
