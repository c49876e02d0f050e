"""The third-party libraries. To add one, add a row to LIBRARIES.

CMake finds a library's source in `CHCORE_<NAME>_SOURCE`, and what its recipe built, if it has
one, in `CHCORE_<NAME>_PREFIX`. An environment variable named like the former gives a local
tarball or folder to use in place of the distribution's source package.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..base import process
from ..base.errors import ToolError, say
from . import apt_source, cache, newlib, sqlite


@dataclass(frozen=True)
class Library:
    name: str
    package: str  # the distribution's source package
    landmark: str  # a file by which to know the top of its source tree
    build: Callable[[Path], Path] | None = None  # from the source to an installed prefix

    @property
    def variable(self) -> str:
        return f"CHCORE_{self.name.upper()}_SOURCE"


LIBRARIES = (
    Library("newlib", "newlib", "newlib/configure.host", newlib.build),
    Library("lwip", "lwip", "src/core/tcp.c"),
    Library("zydis", "zydis", "src/Decoder.c"),
    Library("sqlite", "sqlite3", "src/sqliteInt.h", sqlite.build),
    Library("lua", "lua5.4", "src/lua.c"),
)


def _top(library: Library, folder: Path, origin: str) -> Path:
    """Tarballs usually wrap their tree in one more folder."""
    for candidate in (folder, *sorted(folder.iterdir())):
        if (candidate / library.landmark).is_file():
            return candidate
    raise ToolError(f"{origin} is not {library.name}'s source: it has no {library.landmark}")


def _from_tarball(library: Library, tarball: Path) -> Path:
    def unpack(folder: Path) -> None:
        say(f"unpacking {library.name} from {tarball}")
        process.output(["tar", "--no-same-owner", "-xf", tarball, "-C", folder])
        _top(library, folder, str(tarball))

    status = tarball.stat()
    recipe = f"{tarball} {status.st_size} {status.st_mtime_ns}"
    return _top(library, cache.entry(f"{library.name}-source", recipe, unpack), str(tarball))


def _from_mirror(library: Library) -> Path:
    def fetch(folder: Path) -> None:
        say(f"fetching {library.name}")
        try:
            apt_source.fetch(library.package, folder / "source")
        except ToolError as error:
            shutil.rmtree(folder)
            advice = f"{library.variable} can name a local tarball or folder instead"
            raise ToolError(f"{error}; {advice}") from None

    folder = cache.entry(f"{library.name}-source", library.package, fetch)
    return _top(library, folder, f"the package {library.package}")


def source(library: Library) -> Path:
    given = os.environ.get(library.variable)
    if not given:
        return _from_mirror(library)
    path = Path(given).resolve()
    if not path.exists():
        raise ToolError(f"{library.variable} names {given}, which does not exist")
    return _top(library, path, given) if path.is_dir() else _from_tarball(library, path)


def ensure() -> dict[str, Path]:
    """Fetch and build what is missing. Returns the variables for CMake."""
    # Everything is fetched before anything is built, so that a failure shows without a wait.
    found = {library.variable: source(library) for library in LIBRARIES}
    for library in LIBRARIES:
        if library.build:
            found[f"CHCORE_{library.name.upper()}_PREFIX"] = library.build(found[library.variable])
    return found
