"""The files that are the project's own."""

from __future__ import annotations

from pathlib import Path

from ..base import process


def files(root: Path, build: Path) -> list[Path]:
    if (root / ".git").exists():
        listing = ["git", "-C", str(root), "ls-files", "-z", "-co", "--exclude-standard"]
        found = [root / name for name in process.output(listing).split("\0")]
    else:
        found = [path for path in root.rglob("*") if build not in path.parents]
    return sorted({path for path in found if path.is_file()})
