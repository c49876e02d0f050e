"""Reads the files that `--add HOSTFILE:GUESTPATH` names."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ..base.errors import UsageError, describe
from ..binaries import cpio

# As in libc/files/boot_image.c, where they replace whatever else has their names.
_DEVICES = {f"/dev/{name}" for name in ("console", "null", "random", "tty", "urandom", "zero")}
_FIXED_FOLDERS = ("/data", "/dev", "/tmp")
_LONGEST_NAME, _LONGEST_PATH = 255, 1023


@dataclass
class Added:
    """By guest path."""

    files: dict[str, cpio.File] = field(default_factory=dict)
    folders: set[str] = field(default_factory=set)


def _walk(folder: Path, guest: str, above: tuple[Path, ...]) -> Iterator[tuple[Path, str]]:
    """The guest has no symbolic links, so a link stands for whatever it leads to."""
    real = folder.resolve()
    if real in above:
        raise UsageError(
            f"--add: {folder} is a link back to {real}, which holds it; remove the link"
        )
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise UsageError(describe(error, f"--add: cannot read {folder}")) from None
    yield folder, guest
    for path in paths:
        if os.path.isdir(path):
            yield from _walk(path, posixpath.join(guest, path.name), (*above, real))
        elif os.path.exists(path) and not path.is_file():
            raise UsageError(f"--add: {path} is not a regular file; move it out of {folder}")
        else:
            yield path, posixpath.join(guest, path.name)


def expand(request: str) -> Iterator[tuple[Path, str]]:
    """Each file and folder that a request adds, with its path in the guest."""
    # A host path may hold colons; the guest's begins at the last one that a slash follows.
    name, separator, rest = request.rpartition(":/")
    if not name or not separator:
        raise UsageError(f"--add {request}: expected HOSTFILE:GUESTPATH, the latter absolute")
    host, guest = Path(name), posixpath.normpath("/" + rest.lstrip("/"))
    if os.path.isdir(host):
        yield from _walk(host, guest, ())
    elif request.endswith("/") or guest == "/":
        yield host, posixpath.join(guest, host.name)
    else:
        yield host, guest


def _obstacle(guest: str, is_folder: bool, has_disk: bool) -> str | None:
    """Why the guest would not find anything that is added at this path."""
    path = PurePosixPath(guest)
    for device in _DEVICES & {guest, *map(str, path.parents)}:
        return f"{device} is a device"
    if guest in _FIXED_FOLDERS and not is_folder:
        return f"that is a directory; end the path in a slash to put the file in {guest}/"
    if has_disk and guest.startswith("/data/"):
        return "the disk would hide it; add it under /tmp and copy it, or use `mkfs --from`"
    if len(os.fsencode(guest)) > _LONGEST_PATH:
        return f"a path may have {_LONGEST_PATH} bytes"
    if any(len(os.fsencode(name)) > _LONGEST_NAME for name in path.parts):
        return f"a name may have {_LONGEST_NAME} bytes"
    return None


def collect(requests: Iterable[str], memory: int, has_disk: bool = False) -> Added:
    """The files will live in the guest's memory, so they must fit there."""
    added = Added()
    room = min(memory, cpio.MAX_FILE_SIZE // 2)
    for request in requests:
        for host, guest in expand(request):
            is_folder = os.path.isdir(host)
            if obstacle := _obstacle(guest, is_folder, has_disk):
                raise UsageError(f"--add: cannot put {host} at {guest}: {obstacle}")
            if is_folder:
                added.folders.add(guest)
                continue
            try:
                with host.open("rb") as file:
                    data = file.read(room + 1)
            except OSError as error:
                raise UsageError(describe(error, f"--add: cannot read {host}")) from None
            room -= len(data)
            if room < 0:
                raise UsageError(f"--add: {host} does not fit in the guest's memory; see --memory")
            added.files[guest] = cpio.File(data, os.access(host, os.X_OK) or data[:4] == b"\x7fELF")
    return added
