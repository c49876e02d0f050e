"""What `mkfs`, `fsck` and `extract` share: the lock on an image, and the program that does the
work, which is compiled from the file-system server's own code."""

from __future__ import annotations

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..base import paths, process
from ..base.arguments import MIB
from ..base.errors import ToolError
from ..setup import builder


@contextmanager
def held(image: Path, *, to_change: bool = False) -> Iterator[None]:
    """Keeps a machine from using the image meanwhile, and fails if one does already."""
    if image.exists() and not image.is_file():
        raise ToolError(f"{image} is not a regular file")
    with image.open("rb") as file:
        try:
            fcntl.flock(file, (fcntl.LOCK_EX if to_change else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ToolError(f"{image} is in use; stop the machine that has it first") from None
        yield


def operate(image: Path, *arguments: str | Path) -> str:
    """Runs fs-image, and gives a summary of the contents. An error begins with `image`."""
    builder.build(["fs-image"])
    done = process.captured([paths.HOST_TOOLS / "fs-image", *arguments])
    if done.returncode != 0:
        raise ToolError(f"{image}: {process.cause(done.stderr)}")
    files, used, total = map(int, done.stdout.split())
    entries = "1 file or directory" if files == 1 else f"{files} files and directories"
    return f"{entries}, {used / MIB:.1f} of {total / MIB:.1f} MiB used"
