"""Finds which file of the tree uses which: by an include, an import, or a linked symbol."""

from __future__ import annotations

import ast
import ctypes
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..base import process
from ..base.errors import ToolError
from . import compiled

_INCLUDE = re.compile(r'^[ \t]*[#.][ \t]*include[ \t]*([<"])([^>"]+)[>"]', re.MULTILINE)
_COMMENT_OR_DIRECTIVE = re.compile(r"/\*.*?\*/|//[^\n]*|^[ \t]*#(?:\\\n|[^\n])*", re.S | re.M)
_HOST_LIBC = ctypes.CDLL("libc.so.6")


class Use(NamedTuple):
    user: Path
    used: Path
    how: str


def _header_folders(command: list[str]) -> tuple[Path, ...]:
    folders = []
    for option in ("-I", "-isystem"):
        for word, following in zip(command, [*command[1:], ""]):
            if word.startswith(option):
                folders.append(Path(word.removeprefix(option) or following))
    return tuple(folders)


@cache
def _included(file: Path) -> list[tuple[str, str]]:
    return _INCLUDE.findall(file.read_text(errors="replace"))


@cache
def _find_header(name: str, folders: tuple[Path, ...]) -> Path | None:
    return next(((f / name).resolve() for f in folders if (f / name).is_file()), None)


def includes(units: list[compiled.Unit], files: set[Path]) -> Iterator[Use]:
    """Follows each source's includes as its compiler would, but into every side of an #if."""
    pending = [(unit.source, _header_folders(unit.command)) for unit in units]
    seen = set()
    while pending:
        file, folders = visit = pending.pop()
        if file not in files or visit in seen:
            continue
        seen.add(visit)
        for quote, name in _included(file):
            header = _find_header(name, (file.parent, *folders) if quote == '"' else folders)
            if header in files:
                yield Use(file, header, "includes")
                pending.append((header, folders))


def _parsed(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes())
    except SyntaxError as error:
        raise ToolError(f"{file}:{error.lineno}: {error.msg}; mend that first") from None


def imports(files: set[Path]) -> Iterator[Use]:
    """An absolute import is looked for in every folder that holds a top-level package."""
    packages = {file.parent for file in files if file.name == "__init__.py"}
    roots = {package.parent for package in packages} - packages
    for file in (file for file in files if file.suffix == ".py"):
        for node in ast.walk(_parsed(file)):
            if not isinstance(node, (ast.Import, ast.ImportFrom)):
                continue
            level, module = getattr(node, "level", 0), getattr(node, "module", None) or ""
            for root in [file.parents[level - 1]] if level else roots:
                for alias in node.names:
                    path = root.joinpath(*module.split("."), *alias.name.split("."))
                    # The last name may be a module's, or that of something in one.
                    for place in (path, path.parent) if module or level else (path,):
                        if found := {place.with_suffix(".py"), place / "__init__.py"} & files:
                            yield Use(file, found.pop(), "imports")
                            break


@cache
def _declared_in(folder: Path) -> set[str]:
    """The names that a folder's own headers declare, as opposed to use."""
    names = set()
    for header in folder.glob("*.h"):
        text, bodies = _COMMENT_OR_DIRECTIVE.sub("", header.read_text(errors="replace")), 1
        while bodies:
            text, bodies = re.subn(r"\{[^{}]*\}", ";", text)
        names.update(re.findall(r"(\w+)\s*[(\[;,]", text))
    return names


def _is_supplied(name: str, user: Path, definer: Path, root: Path) -> bool:
    """Whether the user asks for a symbol without choosing who defines it."""
    if name == "main" or name in _declared_in(user.parent):
        return True  # an upcall, which a higher layer defines
    # Portable code, such as gates/, gets memcpy from the kernel, from libc or from the host.
    apart = user.relative_to(root).parts[0] != definer.relative_to(root).parts[0]
    return apart and hasattr(_HOST_LIBC, name)


def symbols(units: list[compiled.Unit], programs: list[list[Path]], root: Path) -> Iterator[Use]:
    """Within each program, the first object that defines a symbol is used by those that need it."""
    # A few programs are built only on demand.
    sources = {unit.object: unit.source for unit in units if unit.object.exists()}
    needed: dict[Path, list[str]] = defaultdict(list)
    defined: dict[Path, list[str]] = defaultdict(list)
    # gcc-nm, unlike a reader of ELF, sees into objects that are compiled with -flto.
    for line in process.output(["gcc-nm", "--quiet", "-APg", *sources]).splitlines():
        file, description = line.rsplit(": ", 1)
        name, kind = description.split()[:2]
        # A weak reference links nothing in. It is an upcall too, to a layer that may be absent.
        if kind not in "wv":
            (needed if kind == "U" else defined)[Path(file)].append(name)
    links = set()
    for program in programs:
        objects = [path for path in program if path in sources]
        definers = {name: sources[path] for path in reversed(objects) for name in defined[path]}
        for path in objects:
            links |= {(n, sources[path], definers[n]) for n in needed[path] if n in definers}
    for name, user, definer in links:
        if not _is_supplied(name, user, definer, root):
            yield Use(user, definer, f"uses {name} of")
