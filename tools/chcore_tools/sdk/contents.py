"""Fills a folder with the SDK: a built checkout, less its tests and intermediate files.

Keeping the layout means that the tool finds everything the same way in both. The sources come
along for gdb, for the manual's links, and as starting points for a replacement server. Nothing in
the folder depends on where it is.
"""

from __future__ import annotations

import compileall
import os
import shutil
from pathlib import Path

from ..base import paths
from ..setup import python_env
from . import licences

SOURCES = (
    *("README.md", "CHANGELOG.md", "LICENSE", "docs", "examples", "ports", "tools"),
    *("boot", "kernel", "gates", "monitor", "elf", "rewriter", "libc", "servers", "apps"),
)

# From a prefix into its copy of the SDK.
HOME = Path("lib/chcore")
LINKS = {
    "bin/chcore": "tools/chcore",
    "bin/chcore-cc": "tools/chcore-cc",
    "share/chcore": ".",
}


def _copy(source: Path, destination: Path) -> None:
    """Links are followed, since they may lead out of the SDK."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, destination, ignore=shutil.ignore_patterns(".*"))
    else:
        shutil.copy2(source, destination)


def _stock_symbols() -> list[Path]:
    """The links by which gdb finds programs, less those of the tests' programs."""
    links = (paths.BUILD / "symbols").iterdir()
    tests = paths.BUILD / "tests" / "guest"
    return [link for link in links if link.exists() and not (tests / link.name).exists()]


def _products() -> list[Path]:
    programs = [link.resolve() for link in _stock_symbols()]
    tools = [path for path in paths.HOST_TOOLS.iterdir() if not path.name.startswith("linux-")]
    return [paths.ISO, paths.KERNEL, paths.IMAGE_MANIFEST, paths.SYSROOT, *programs, *tools]


def _open_to_all(home: Path) -> None:
    """Whoever installs may have a strict umask, and is often not the user."""
    for path in (home, *home.rglob("*")):
        path.chmod(0o755 if path.is_dir() or path.stat().st_mode & 0o100 else 0o644)


def fill(home: Path, found: dict[str, Path]) -> None:
    """`found` is what the build gave."""

    def inside(path: Path) -> Path:
        return home / path.relative_to(paths.ROOT)

    def built(path: Path) -> Path:
        return home / "build" / path.relative_to(paths.BUILD)

    for name in SOURCES:
        _copy(paths.ROOT / name, home / name)
    for product in _products():
        _copy(product, built(product))
    (home / "build" / "symbols").mkdir()
    for link in _stock_symbols():
        built(link).symlink_to(os.readlink(link))
    # ld looks for a linker script's files beside the script.
    built(paths.LIBC).write_text(paths.LIBC.read_text().replace(f"{paths.LIBC.parent}/", ""))
    _copy(found["CHCORE_NEWLIB_PREFIX"] / "include", inside(paths.SDK_NEWLIB) / "include")
    python = python_env.library_folders()[0]
    _copy(python / "elftools", inside(paths.SDK_PYTHON) / "elftools")
    licences.collect(home / "licences", found, python)
    inside(paths.SDK_MARK).write_bytes(os.fsencode(paths.ROOT) + b"\n")
    # Its users may not be able to write Python's caches.
    compileall.compile_dir(home / "tools", quiet=2)
    _open_to_all(home)
