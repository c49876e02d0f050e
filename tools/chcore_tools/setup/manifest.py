"""Reads tools/sources.ini, which pins every third-party source."""

from __future__ import annotations

import configparser
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..base import files, paths
from ..base.errors import ToolError

PATH = paths.ROOT / "tools" / "sources.ini"


class Pinned(NamedTuple):
    """A file that we take from anywhere, as long as it has this sum."""

    sha256: str
    name: str


@dataclass(frozen=True)
class Source:
    title: str
    version: str
    tarball: Pinned
    landmark: str  # a file by which to know the top of its tree
    licence: str
    used_in: str
    makers: str = ""  # an address that serves the same tarball
    packaging: str = ""  # Debian's archive that holds the fixes
    fixes: tuple[Pinned, ...] = ()
    on_first_use: bool = False  # the build does without it, and the SDK holds none of it

    @property
    def name(self) -> str:
        return self.title.lower()

    @property
    def variable(self) -> str:
        return f"CHCORE_{self.name.upper()}_SOURCE"


def _source(entry: configparser.SectionProxy) -> Source:
    fixes = (line.partition(" ") for line in entry.get("fixes", "").strip().splitlines())
    return Source(
        title=entry.name,
        version=entry["version"],
        tarball=Pinned(entry["sha256"], entry["tarball"]),
        landmark=entry["landmark"],
        licence=entry["licence"],
        used_in=entry["used in"],
        makers=entry.get("makers", ""),
        packaging=entry["packaging"] if "fixes" in entry else "",
        fixes=tuple(Pinned(digest, name.strip()) for digest, _, name in fixes),
        on_first_use=entry.getboolean("on first use", False),
    )


def read(path: Path = PATH) -> list[Source]:
    parser = files.read_ini(path)
    sources = []
    for title in parser.sections():
        try:
            sources.append(_source(parser[title]))
        except KeyError as field:
            raise ToolError(f"{path}: [{title}] lacks the field {field}") from None
        except ValueError:
            raise ToolError(f"{path}: in [{title}], 'on first use' must be yes or no") from None
    return sources


def built_in() -> list[Source]:
    """The sources that every build uses."""
    return [source for source in read() if not source.on_first_use]
