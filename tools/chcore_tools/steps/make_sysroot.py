"""Put together the C library that programs link: ours, and newlib less what ours replaces.

Link order alone would not do: a function that only newlib's own code calls, memcpy say, would
be found in newlib first.

The library's names are then moved to where C reserves them, so `read` becomes `__chcore_read`, and
whatever a program defines can neither clash with them nor be called by mistake. The linker gives
a name of the headers its meaning only for a program that uses it and does not define it.
"""

from __future__ import annotations

import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from ..base import files, process, target
from ..base.arguments import Parser
from ..base.errors import ToolError

# The library calls the program's `main`, and its allocator if it has one.
_SHARED_WITH_PROGRAMS = {"main", "malloc", "calloc", "realloc", "aligned_alloc", "free"}
_MADE_BY_THE_LINKER = re.compile(r"__(preinit|init|fini)_array_(start|end)")
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)


class _Symbol(NamedTuple):
    member: str
    name: str
    kind: str  # nm's letter

    @property
    def is_defined(self) -> bool:
        return self.kind not in "Uwv"


def _symbols(archive: Path) -> list[_Symbol]:
    listing = process.output(["nm", "--print-file-name", "--portability", "--extern-only", archive])
    found = re.findall(r"\[([^][]+)\]: (\S+) (\S)", listing)
    return [_Symbol(*fields) for fields in found]


def _defined(symbols: list[_Symbol]) -> set[str]:
    return {symbol.name for symbol in symbols if symbol.is_defined}


def _copy_without(archive: Path, names: set[str], copy: Path) -> None:
    shutil.copyfile(archive, copy)
    replaced = {s.member for s in _symbols(archive) if s.is_defined and s.name in names}
    if replaced:
        process.output(["ar", "ds", copy, *sorted(replaced)])


def _check_weak_references(symbols: list[_Symbol]) -> None:
    """The linker would make such a reference null, and the code behind it would never run."""
    defined = _defined(symbols)
    dangling = [
        f"{name} (in {member})"
        for member, name, kind in symbols
        if kind in "wv" and name not in defined and not _MADE_BY_THE_LINKER.fullmatch(name)
    ]
    if dangling:
        raise ToolError(f"libc refers weakly to what it does not define: {', '.join(dangling)}")


def _words_in_headers(folders: list[Path]) -> set[str]:
    headers = (header for folder in folders for header in folder.rglob("*.h"))
    texts = (_COMMENT.sub(" ", header.read_text(errors="replace")) for header in headers)
    return {word for text in texts for word in re.findall(r"\w+", text)}


def _meaning(name: str, defined: set[str]) -> str:
    """A program that has handlers, or can cancel threads, gets the guard of a name that has one."""
    plain, guard = target.LIBC_PREFIX + name, f"{target.LIBC_PREFIX}guard_{name}"
    return f"DEFINED({guard}) ? {guard} : {plain}" if f"guard_{name}" in defined else plain


def _linker_script(archives: list[Path], public: set[str], defined: set[str]) -> str:
    """The parts call one another, so they are searched as a group.

    libgcc comes first as well, because it calls `abort` and a few more by their plain names.
    """
    aliases = (f'PROVIDE("{name}" = {_meaning(name, defined)});\n' for name in sorted(public))
    group = " ".join(f'"{archive}"' for archive in archives)
    return f"INPUT(-lgcc)\n{''.join(aliases)}GROUP({group} -lgcc)\n"


def main(argv: list[str]) -> int:
    parser = Parser("make-sysroot", __doc__, "libchcore_libc.a newlib sysroot/lib")
    parser.add_argument("ours", type=Path)
    parser.add_argument("newlib", type=Path, help="the folder that holds `include` and `lib`")
    parser.add_argument("destination", type=Path)
    options = parser.parse_args(argv)

    ours = _defined(_symbols(options.ours))
    with tempfile.TemporaryDirectory() as work:
        parts = {"libchcore.a": options.ours}
        for name, original in (("libnewlib.a", "libc.a"), ("libnewlib-math.a", "libm.a")):
            parts[name] = Path(work, name)
            _copy_without(options.newlib / "lib" / original, ours, parts[name])
        symbols = [symbol for part in parts.values() for symbol in _symbols(part)]
        _check_weak_references(symbols)

        # Undefined names move too, or a program's own would stand in for what the library lacks.
        moved = {s.name for s in symbols if not s.name.startswith("_")} - _SHARED_WITH_PROGRAMS
        renames = Path(work, "renames")
        renames.write_text("".join(f"{name} {target.LIBC_PREFIX}{name}\n" for name in moved))
        for name, part in parts.items():
            with files.replacing(options.destination / name) as draft:
                process.output(["objcopy", f"--redefine-syms={renames}", part, draft])

    headers = [*target.own_headers(), options.newlib / "include"]
    public = moved & _defined(symbols) & _words_in_headers(headers)
    with files.replacing(options.destination / "libc.a") as draft:
        archives = [options.destination / name for name in parts]
        draft.write_text(_linker_script(archives, public, ours))
    return 0
