"""Builds Bochs, with our patches, the first time that it is wanted."""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path

from ..base.errors import say
from . import cache, libraries, packages

_OPTIONS = (
    *("--with-nogui", "--disable-docbook", "--disable-readline", "--disable-stats"),
    *("--enable-x86-64", "--enable-cpu-level=6", "--enable-smp", "--enable-long-phy-address"),
    *("--enable-vmx=2", "--enable-protection-keys", "--enable-avx", "--enable-pci"),
    *("--enable-all-optimizations", "--disable-large-ramfile"),
    # -O2 takes much longer to compile. Each instruction's handler ends by calling the next one's.
    *("CC=gcc", "CXX=g++", "CFLAGS=-O1", "CXXFLAGS=-O1 -foptimize-sibling-calls"),
    *("CPPFLAGS=", "LDFLAGS="),
)


def _install(source: Path, prefix: Path) -> None:
    for program in ("g++", "make"):
        packages.find(program)
    say("building Bochs (once; about two minutes)")
    with tempfile.TemporaryDirectory(dir=prefix) as work:
        # It is built inside a copy, where its makefiles name every file by a relative path.
        tree = Path(shutil.copytree(source, Path(work, "source")))
        cache.step("configuring Bochs", ["./configure", *_OPTIONS], tree)
        cache.step("compiling Bochs", ["make", f"-j{len(os.sched_getaffinity(0))}", "bochs"], tree)
        shutil.move(tree / "bochs", prefix / "bochs")


def ensure() -> Path:
    """The program. The packages of the group `bochs` must be there already."""
    source = libraries.tree_of("bochs")
    recipe = repr((str(source.relative_to(source.parents[1])), _OPTIONS))
    return cache.entry("bochs", recipe, lambda prefix: _install(source, prefix)) / "bochs"
