"""Builds newlib for ChCore with the host's compiler."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from pathlib import Path

from ..base import target
from ..base.errors import say
from . import cache

_OPTIONS = (
    f"--host={target.MACHINE}",
    "--disable-multilib",
    "--disable-dependency-tracking",
    "--disable-newlib-supplied-syscalls",
    "--enable-newlib-retargetable-locking",
    "--enable-newlib-multithread",
    "--enable-newlib-io-long-long",
    "--enable-newlib-io-long-double",
    "--enable-newlib-io-c99-formats",
    "--enable-newlib-mb",
)
# What the port gives newlib, and fopen's mode "e".
_FEATURES = ("-DGETREENT_PROVIDED", "-DHAVE_FCNTL", "-DHAVE_MKDIR", "-D_GLIBC_EXTENSION")
_CFLAGS = ("-O2", "-g", "-ffreestanding", *_FEATURES, *target.ABI_FLAGS, *target.TWO_XMM_FLAGS)

# newlib's defaults suit a microcontroller. These lines go at the head of its configuration
# headers before it is compiled, so that the library and its users agree on every layout.
# off_t and time_t are `long` already.
_SETTINGS = {
    "sys/config.h": """\
#ifndef FD_SETSIZE
#define FD_SETSIZE 1024
#endif
#define _READ_WRITE_RETURN_TYPE _ssize_t
#define __TM_GMTOFF tm_gmtoff
#define __TM_ZONE tm_zone
""",
    "machine/_types.h": """\
#ifndef __machine_ino_t_defined
#define __machine_ino_t_defined
typedef unsigned long __ino_t;
#define __machine_dev_t_defined
typedef unsigned long __dev_t;
#define __machine_uid_t_defined
typedef unsigned int __uid_t;
#define __machine_gid_t_defined
typedef unsigned int __gid_t;
#endif
""",
}


def _compile(source: Path, work: Path) -> None:
    tree, objects = work / "source", work / "objects"
    # A copy, since the source may be the user's own folder.
    shutil.copytree(source, tree, ignore=shutil.ignore_patterns(".git", "libgloss", "winsup"))
    objects.mkdir()
    headers = tree / "newlib" / "libc" / "include"
    for name, lines in _SETTINGS.items():
        (headers / name).write_bytes(lines.encode() + (headers / name).read_bytes())

    folders = (target.compiler_headers(), objects / "targ-include", headers)
    compiler = " ".join([target.COMPILER, *_CFLAGS, *(f"-isystem {path}" for path in folders)])
    tools = [f"CC={compiler}", "CFLAGS=", "CPPFLAGS=", "AR=ar", "AS=as", "RANLIB=ranlib"]
    configure = [str(tree / "newlib" / "configure"), f"--prefix={work}", *_OPTIONS, *tools]
    configure += ["READELF=readelf", f"CC_FOR_BUILD={target.COMPILER}"]
    cache.step("configuring newlib", configure, objects)
    cache.step("compiling newlib", ["make", f"-j{len(os.sched_getaffinity(0))}"], objects)
    cache.step("installing newlib", ["make", "install"], objects)


def _install(source: Path, prefix: Path) -> None:
    say("building newlib (once; about a minute)")
    # Its configure script and makefiles cannot bear a space or the like in a path.
    plain = re.fullmatch(r"[\w./+-]+", str(prefix), re.ASCII)
    with tempfile.TemporaryDirectory(dir=prefix if plain else None) as work:
        _compile(source, Path(work))
        for name in ("include", "lib"):
            shutil.move(Path(work, target.MACHINE, name), prefix / name)


def build(source: Path) -> Path:
    """The folder that holds newlib's `include` and `lib`."""
    origin = source.relative_to(source.parents[1])
    recipe = repr((str(origin), _OPTIONS, _CFLAGS, _SETTINGS))
    return cache.entry("newlib", recipe, lambda prefix: _install(source, prefix))
