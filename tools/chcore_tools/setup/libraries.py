"""Turns each source of the manifest into a patched tree, and builds those that CMake does not.

CMake finds a tree in `CHCORE_<NAME>_SOURCE`, and what its recipe built, if it has one, in
`CHCORE_<NAME>_PREFIX`. An environment variable named like the former gives a local tarball or
folder to use in place of the pinned one.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from ..base import paths, process
from ..base.errors import ToolError
from . import cache, download, manifest, newlib, sqlite, withdrawn
from .manifest import Source

PATCHES = paths.ROOT / "tools" / "patches"

# From the source to an installed prefix.
_RECIPES: dict[str, Callable[[Path], Path]] = {
    "newlib": lambda source: withdrawn.apply(newlib.build(source)),
    "sqlite": sqlite.build,
}


def _top(source: Source, folder: Path, origin: Path) -> Path:
    """Tarballs usually wrap their tree in one more folder."""
    for candidate in (folder, *sorted(folder.iterdir())):
        if (candidate / source.landmark).is_file():
            return candidate
    raise ToolError(f"{origin} is not {source.title}'s source: it has no {source.landmark}")


def _our_patches(source: Source) -> list[Path]:
    return sorted((PATCHES / source.name).glob("*.patch"))


def _patched(source: Source, recipe: object, get: Callable[[], tuple[Path, list[Path]]]) -> Path:
    """`get` gives a tarball or folder, and the patches that go before ours."""

    def make(folder: Path) -> None:
        origin, fixes = get()
        unpacked, tree = folder / "unpacked", folder / "source"
        if origin.is_dir():
            shutil.copytree(origin, unpacked, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        else:
            unpacked.mkdir()
            process.output(["tar", "--no-same-owner", "-xf", origin, "-C", unpacked])
        _top(source, unpacked, origin).rename(tree)
        shutil.rmtree(unpacked, ignore_errors=True)
        for patch in (*fixes, *_our_patches(source)):
            try:
                process.output(["patch", "-p1", "--force", "-d", tree, "-i", patch])
            except ToolError:
                wanted = f"{source.title} {source.version} as its makers published it"
                raise ToolError(f"{patch} does not apply to {origin}; it is for {wanted}") from None

    ours = [patch.read_bytes() for patch in _our_patches(source)]
    return cache.entry(f"{source.name}-source", repr((recipe, ours)), make) / "source"


def _pinned(source: Source) -> Path:
    def get() -> tuple[Path, list[Path]]:
        try:
            return download.tarball(source), download.fixes(source)
        except ToolError as error:
            raise ToolError(f"{error}, or {source.variable} a local tarball or folder") from None

    return _patched(source, (source.tarball, source.fixes), get)


def _local(source: Source, given: str) -> Path:
    path = Path(given).resolve()
    if not path.exists():
        raise ToolError(f"{source.variable} names {given}, which does not exist")
    if path.is_dir():
        path = _top(source, path, path)
        if not _our_patches(source):
            return path
    # We patch a copy, which has to be made again whenever the user edits the original.
    parts = [part for part in (path, *sorted(path.rglob("*"))) if part.is_file()]
    states = ((part, part.stat()) for part in parts if ".git" not in part.relative_to(path).parts)
    recipe = [(str(part), state.st_size, state.st_mtime_ns) for part, state in states]
    return _patched(source, recipe, lambda: (path, []))


def tree(source: Source) -> Path:
    given = os.environ.get(source.variable)
    return _local(source, given) if given else _pinned(source)


def tree_of(name: str) -> Path:
    """By the source's name in lower case. This is how one marked `on first use` gets fetched."""
    return tree({source.name: source for source in manifest.read()}[name])


def versions() -> str:
    """What the build is made of, as one line."""
    return ", ".join(
        f"{source.title} {'(a local copy)' if os.environ.get(source.variable) else source.version}"
        for source in manifest.built_in()
    )


def ensure() -> dict[str, Path]:
    """Fetch and build what is missing. Returns the variables for CMake."""
    # Everything is fetched before anything is built, so that a failure shows without a wait.
    sources = manifest.built_in()
    found = {source.variable: tree(source) for source in sources}
    for source in sources:
        if recipe := _RECIPES.get(source.name):
            found[f"CHCORE_{source.name.upper()}_PREFIX"] = recipe(found[source.variable])
    return found
