"""Puts the SDK under a prefix. It replaces an older SDK whole, and nothing else."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from ..base import paths
from ..base.errors import ToolError
from .contents import HOME, LINKS, SOURCES, fill


def _link_text(name: str) -> str:
    return os.path.normpath(Path("..", HOME, LINKS[name]))


def check(prefix: Path) -> None:
    """Refuse before the build, which may be long, what would fail or destroy after it."""
    home = prefix / HOME
    if os.path.lexists(home) and not (home / paths.SDK_MARK.name).is_file():
        raise ToolError(f"{home} exists and is not an SDK; move it, or choose another PREFIX")
    for name in LINKS:
        link = prefix / name
        if os.path.lexists(link) and not (
            link.is_symlink() and os.readlink(link) == _link_text(name)
        ):
            raise ToolError(f"{link} exists and is not ours; move it, or choose another PREFIX")
    for place in (home, *(prefix / name for name in LINKS)):
        folder = next(path for path in place.parents if os.path.lexists(path))
        if not folder.is_dir():
            raise ToolError(f"{folder} is not a folder; choose another PREFIX")
        if not os.access(folder, os.W_OK | os.X_OK):
            raise ToolError(f"you may not write to {folder}; try PREFIX=~/.local, or as root")
    if any(paths.ROOT / name in home.parents for name in SOURCES):
        raise ToolError(f"{prefix} is among the sources that the SDK copies; choose another PREFIX")


def install(prefix: Path, found: dict[str, Path]) -> None:
    home = prefix / HOME
    mask = os.umask(0o022)
    try:
        home.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home.parent, prefix=".chcore-") as work:
            fill(Path(work, "new"), found)
            if home.exists():
                home.rename(Path(work, "old"))
            Path(work, "new").rename(home)
        for name in LINKS:
            (prefix / name).parent.mkdir(exist_ok=True)
            if not (prefix / name).is_symlink():
                (prefix / name).symlink_to(_link_text(name))
    finally:
        os.umask(mask)
