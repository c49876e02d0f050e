"""File operations that stay correct when runs overlap or are cut short, or a file is mistyped."""

from __future__ import annotations

import configparser
import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import ToolError, say


@contextmanager
def locked(path: Path, purpose: str) -> Iterator[None]:
    """Hold an exclusive lock. The kernel drops it however this process ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for another process that is {purpose}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a name to write to. It becomes `path`, in one step, only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def update(path: Path, text: str) -> None:
    """Write a file unless it already says this, so that nothing is rebuilt for no reason."""
    if not path.exists() or path.read_text() != text:
        with replacing(path) as draft:
            draft.write_text(text)


def read_ini(path: Path, keep_case: bool = False) -> configparser.ConfigParser:
    """Reads a file that a user may have typed. Fields' names become lower case by default."""
    parser = configparser.ConfigParser(interpolation=None)
    if keep_case:
        parser.optionxform = str  # type: ignore[assignment, method-assign]
    try:
        parser.read_string(path.read_text(encoding="utf-8-sig"), str(path))
    except configparser.Error as error:
        raise ToolError(" ".join(error.message.split())) from None
    except UnicodeDecodeError:
        raise ToolError(f"{path} is not UTF-8 text") from None
    return parser
