"""Tells `chcore gdb` where the programs are that a run in another terminal was given by --add."""

from __future__ import annotations

import contextlib
import json
import os
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..emulator import guest_files


def note_for(port: int) -> Path:
    """In a folder of the user's own, so that nobody else can choose what gdb loads."""
    base = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("XDG_CACHE_HOME")
    return Path(base or Path.home() / ".cache", "chcore", f"gdb-{port}.json")


@contextlib.contextmanager
def announced(port: int | None, requests: Iterable[str]) -> Iterator[None]:
    programs = {
        posixpath.basename(guest): str(host.resolve())
        for request in (requests if port else ())
        for host, guest in guest_files.expand(request)
        if not host.is_dir()
    }
    if not port or not programs:
        yield
        return
    note = note_for(port)
    note.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    note.write_text(json.dumps(programs))
    try:
        yield
    finally:
        note.unlink(missing_ok=True)
