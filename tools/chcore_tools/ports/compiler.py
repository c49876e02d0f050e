"""The compiler of a port's build, and the later link of what it made."""

from __future__ import annotations

import os
import re
import shlex
import sys
from pathlib import Path

from ..base import paths, process, target
from ..base.errors import ToolError
from ..setup import cache

NAME = "port-cc"
TEMPLATE = Path(__file__).with_name("compiler.sh")


def machine(system: str) -> str:
    """As configure scripts know it."""
    return target.MACHINE if system == "chcore" else "x86_64-linux-gnu"


def write(folder: Path, system: str, newlib: Path) -> None:
    headers = target.own_headers() + target.system_headers(newlib)
    values = {
        "SYSTEM": system,
        "MACHINE": machine(system),
        "GCC": target.COMPILER,
        "ABI_FLAGS": shlex.join(target.ABI_FLAGS),
        "HEADERS": shlex.join(f"-isystem{path}" for path in headers),
        "LINK_FLAGS": shlex.join([*target.LINK_FLAGS, "-Xlinker", str(paths.LIBC)]),
        "PARTIAL_LINK_FLAGS": shlex.join(target.PARTIAL_LINK_FLAGS),
        "REDUNDANT": "|".join(target.REDUNDANT_FLAGS),
        "PARTS_OF_LIBC": "|".join(target.PARTS_OF_LIBC),
    }
    folder.mkdir()
    (folder / NAME).write_text(re.sub(r"@(\w+)@", lambda at: values[at[1]], TEMPLATE.read_text()))
    (folder / NAME).chmod(0o755)


def link_again(built: Path, program: Path, system: str) -> None:
    """Repeat the link that made `built`, with today's C library."""
    note = built.with_name(f"{built.name}.link")
    if not note.is_file():
        raise ToolError(f"the build did not link {built} with $CC; see `programs` in its port.ini")
    cwd, *words = map(os.fsdecode, note.read_bytes().split(b"\0")[:-1])
    # The peer has no C library of its own.
    linker = (
        [sys.executable, str(paths.TOOL), "cc"]
        if system == "chcore"
        else [target.COMPILER, "-static"]
    )
    cache.step(f"linking {program.name}", [*linker, *words, "-o", program], Path(cwd))
    process.output(["strip", "--strip-debug", program])
