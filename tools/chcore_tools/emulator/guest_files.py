"""Reads the files that `--add HOSTFILE:GUESTPATH` names."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..base.errors import UsageError, describe
from ..binaries import cpio


def expand(request: str) -> Iterator[tuple[Path, str]]:
    # A host path may hold colons; the guest's begins at the last one that a slash follows.
    name, separator, rest = request.rpartition(":/")
    if not name or not separator:
        raise UsageError(f"--add {request}: expected HOSTFILE:GUESTPATH, the latter absolute")
    host, guest = Path(name), posixpath.normpath("/" + rest.lstrip("/"))
    if host.is_dir():
        for path in sorted(host.rglob("*")):
            if path.exists() and not path.is_dir() and not path.is_file():
                raise UsageError(f"--add: {path} is not a regular file; move it out of {host}")
            if not path.is_dir():
                yield path, posixpath.join(guest, path.relative_to(host))
    elif request.endswith("/") or guest == "/":
        yield host, posixpath.join(guest, host.name)
    else:
        yield host, guest


def collect(requests: Iterable[str], memory: int) -> dict[str, cpio.File]:
    """The files by guest path. They will live in the guest's memory, so they must fit there."""
    files = {}
    room = min(memory, cpio.MAX_FILE_SIZE // 2)
    for request in requests:
        for host, guest in expand(request):
            try:
                with host.open("rb") as file:
                    data = file.read(room + 1)
            except OSError as error:
                raise UsageError(describe(error, f"--add: cannot read {host}")) from None
            room -= len(data)
            if room < 0:
                raise UsageError(f"--add: {host} does not fit in the guest's memory; see --memory")
            files[guest] = cpio.File(data, os.access(host, os.X_OK) or data[:4] == b"\x7fELF")
    return files
