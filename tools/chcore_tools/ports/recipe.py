"""Reads a port: a folder with a port.ini. docs/programs.md describes the fields."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..base import files, paths
from ..base.errors import ToolError, UsageError
from ..setup import libraries, manifest

STOCK = paths.ROOT / "ports"
SYSTEMS = ("chcore", "linux")
FILE = "port.ini"

_FIELDS = ("needs", "configure", "build", "programs")


@dataclass(frozen=True)
class Recipe:
    folder: Path
    needs: tuple[str, ...]
    configure: str
    build: str
    programs: dict[str, str]  # from a name in /bin to the file that the build links
    variables: dict[str, dict[str, str]]  # by system

    @property
    def name(self) -> str:
        return self.folder.name

    def source(self) -> tuple[Path, bool]:
        """The tree, and whether it is a pinned one, which nobody edits."""
        if (self.folder / "source").is_dir():
            return self.folder / "source", False
        own = self.folder / manifest.PATH.name
        pins = own if own.exists() else manifest.PATH
        for source in manifest.read(pins):
            if source.name == self.name.lower():
                return libraries.tree(source), not os.environ.get(source.variable)
        raise ToolError(f"{self.folder} has no folder `source`, and {pins} has no [{self.name}]")


def _programs(text: str, path: Path) -> dict[str, str]:
    programs = {}
    for line in filter(None, text.splitlines()):
        match = re.fullmatch(r"(\S+)(?:\s+as\s+([^\s/]+))?", line)
        if not match:
            raise ToolError(f"{path}: each line of `programs` is FILE or FILE as NAME, not: {line}")
        programs[match[2] or Path(match[1]).name] = match[1]
    return programs


def read(folder: Path) -> Recipe:
    path = folder / FILE
    parser = files.read_ini(path, keep_case=True)
    for section in set(parser.sections()) - {"port", *SYSTEMS}:
        raise ToolError(f"{path}: [{section}] is none of [port], [chcore] and [linux]")
    if not parser.has_option("port", "build"):
        raise ToolError(f"{path}: [port] lacks the field 'build'")
    port = parser["port"]
    for field in set(port) - set(_FIELDS):
        raise ToolError(f"{path}: [port] has no field '{field}', only {', '.join(_FIELDS)}")
    return Recipe(
        folder=folder,
        needs=tuple(port.get("needs", "").split()),
        configure=port.get("configure", ""),
        build=port["build"],
        programs=_programs(port.get("programs", ""), path),
        variables={name: dict(parser[name]) if name in parser else {} for name in SYSTEMS},
    )


def stock_names() -> list[str]:
    """The stock ports that have programs. The others are libraries for those."""
    return sorted(
        path.parent.name for path in STOCK.glob(f"*/{FILE}") if read(path.parent).programs
    )


def find(name: str, beside: Path = STOCK) -> Recipe:
    """A name with a slash is a folder. Any other is looked for in `beside`, then in the stock."""
    folders = [Path(name)] if "/" in name else [beside / name, STOCK / name]
    for folder in folders:
        if (folder / FILE).is_file():
            return read(folder.resolve())
    if "/" in name:
        raise UsageError(f"{name} is not a port: it has no {FILE}")
    raise UsageError(
        f"there is no port '{name}'; the ports are {', '.join(stock_names())}, "
        "and ./FOLDER names one of your own"
    )


def find_each(names: Iterable[str]) -> list[Recipe]:
    """The stock ports come first, so that the files of the user's own replace theirs."""
    recipes = map(find, dict.fromkeys(names))
    return sorted(recipes, key=lambda recipe: recipe.folder.parent != STOCK.resolve())
