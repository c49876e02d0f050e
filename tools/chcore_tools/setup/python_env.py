"""The Python environments: one for the pinned test, lint and ELF libraries, and one for plots."""

from __future__ import annotations

import functools
import sys
from pathlib import Path

from ..base import paths
from ..base.errors import say
from . import cache

_REQUIREMENTS = {
    "python": paths.ROOT / "tools" / "requirements.txt",
    "plots": paths.ROOT / "tools" / "requirements-plots.txt",
}
_SYSTEM_PYTHON = Path("/usr/bin/python3")


def install(python: Path, requirements: Path, cwd: Path) -> None:
    # Only at this verbosity does pip say why it could not read an index.
    pip = [str(python), "-m", "pip", "--disable-pip-version-check", "-vv"]
    cache.step("installing Python packages", [*pip, "install", "-r", requirements], cwd)


def _create(requirements: Path, folder: Path) -> None:
    say(f"making a Python environment from {requirements.name}")
    # The distribution's interpreter, so that the result does not depend on who ran set-up first.
    python = _SYSTEM_PYTHON if _SYSTEM_PYTHON.exists() else sys.executable
    cache.step("making the Python environment", [python, "-m", "venv", folder], folder)
    install(folder / "bin" / "python", requirements, folder)


def ensure(name: str = "python") -> Path:
    """The folder of the environment's programs."""
    # An environment holds absolute paths, so one that has been moved is made afresh.
    recipe = f"{paths.DEPS}\n{_REQUIREMENTS[name].read_text()}"
    return cache.entry(name, recipe, functools.partial(_create, _REQUIREMENTS[name])) / "bin"


def library_folders() -> list[Path]:
    if paths.IS_SDK:
        return [paths.SDK_PYTHON]
    return list(ensure().parent.glob("lib/python*/site-packages"))


@functools.cache
def make_importable() -> None:
    """Let this interpreter, whichever it is, import the environment's pure-Python libraries."""
    sys.path[1:1] = map(str, library_folders())
