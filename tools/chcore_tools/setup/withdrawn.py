"""Takes what libc/withdrawn.txt lists out of newlib's headers.

This works on a copy of the finished newlib, which needs those declarations to compile, so a change
to the list does not build newlib again.
"""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from ..base import paths
from ..base.errors import ToolError
from . import cache

LIST = paths.ROOT / "libc" / "withdrawn.txt"

# Each has the name as its only group.
_FORMS = (
    r"^(?:[\w ]+\*\n)?[\w \t*]+[ \t*]({names})[ \t]*(?:__P )?\([^;{{}}#]*;",  # a function
    r"^extern [\w \t*]+[ \t*]({names})(?:\[\])?;",  # a variable
    r"^#[ \t]*define[ \t]+({names})\b(?:.*\\\n)*.*",  # a macro
)


def entries() -> set[str]:
    return set(re.sub(r"#.*", "", LIST.read_text()).split())


def _withdraw(include: Path, listed: set[str]) -> None:
    names = "|".join(entry for entry in listed if not entry.endswith(".h"))
    forms = [re.compile(form.format(names=names), re.MULTILINE) for form in _FORMS]
    found = set()

    def blank(match: re.Match[str]) -> str:
        found.add(match[1])
        return "\n" * match[0].count("\n")  # so that newlib's debugging information still fits

    for header in list(include.rglob("*.h")):
        if (name := str(header.relative_to(include))) in listed:
            found.add(name)
            header.unlink()
            continue
        text = header.read_text(encoding="latin-1")
        for form in forms:
            text = form.sub(blank, text)
        header.write_text(text, encoding="latin-1")
    if strays := sorted(listed - found):
        raise ToolError(f"{LIST} lists what newlib's headers do not have: {' '.join(strays)}")


def apply(newlib: Path) -> Path:
    """A folder like `newlib`, with the headers that programs and libc are compiled against."""
    listed = entries()

    def make(copy: Path) -> None:
        for name in ("include", "lib"):
            shutil.copytree(newlib / name, copy / name)
        _withdraw(copy / "include", listed)

    return cache.entry("newlib-offered", repr((newlib.name, sorted(listed), _FORMS)), make)
