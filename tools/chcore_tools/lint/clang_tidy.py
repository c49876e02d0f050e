"""Turns the build's gcc commands into clang-tidy commands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from ..base import paths, process, target
from ..base.errors import ToolError
from . import compiled

# Only what affects how the source is read is passed on, since clang lacks many of gcc's options.
_KEPT = re.compile(r"-[DUIO].*|-std=.*|-i(system|quote).+|-ffreestanding|-m(no-)?(sse|mmx|x87).*")
_KEPT_WITH_VALUE = ("-isystem", "-iquote", "-include", "-idirafter", "-I", "-D", "-U")


def _flags(command: list[str], gcc_headers: str) -> list[str]:
    kept, words = [], iter(command)
    for word in words:
        # clang cannot read gcc's own headers; -nostdlibinc leaves it its own.
        if word in _KEPT_WITH_VALUE:
            value = next(words)
            kept += [] if value == gcc_headers else [word, value]
        elif word == "-nostdinc":
            kept.append("-nostdlibinc")
        elif word == f"-isystem{gcc_headers}":
            continue
        elif word.startswith(f"-isystem{paths.DEPS}"):
            kept += ["-idirafter", word[len("-isystem") :]]
        elif _KEPT.fullmatch(word):
            kept.append(word)
    return kept


def jobs(sources: list[Path]) -> Iterator[process.Command]:
    """One command for each file, as the first target that uses it compiles it."""
    if not sources:
        return
    commands = {unit.source: unit.command for unit in reversed(compiled.units(paths.BUILD))}
    gcc_headers = str(target.compiler_headers())
    for source in sources:
        if source not in commands:
            name = source.relative_to(paths.ROOT)
            raise ToolError(f"lint: no CMake target compiles {name}, so it cannot be checked")
        yield ["clang-tidy", "--quiet", source, "--", *_flags(commands[source], gcc_headers)]
