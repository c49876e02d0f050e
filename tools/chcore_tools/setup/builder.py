"""Brings the build up to date: set-up, CMake, then Ninja. Quick and silent when it already is."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..base import files, paths, process, target
from ..base.errors import ToolError
from . import libraries, packages, python_env


def set_up(groups: Iterable[str] = ()) -> dict[str, Path]:
    """Install what building and the given groups of packages need. Returns where it is."""
    packages.ensure(["compile", "build", *groups])
    python = python_env.ensure() / "python"
    return {"CHCORE_PYTHON": python, "CHCORE_DEPS": paths.DEPS, **libraries.ensure()}


def _settings(found: dict[str, Path]) -> str:
    variables: dict[str, Sequence[str | Path]] = {name: [path] for name, path in found.items()}
    variables["CHCORE_LIBRARY_VERSIONS"] = [libraries.versions()]
    variables["CHCORE_ABI_FLAGS"] = target.ABI_FLAGS
    variables["CHCORE_TWO_XMM_FLAGS"] = target.TWO_XMM_FLAGS
    variables["CHCORE_LINK_FLAGS"] = target.LINK_FLAGS
    variables["CHCORE_OWN_HEADERS"] = target.own_headers()
    variables["CHCORE_SYSTEM_HEADERS"] = target.system_headers(found["CHCORE_NEWLIB_PREFIX"])
    lines = ["# Written by `tools/chcore build`."]
    for name, values in variables.items():
        lines.append(f"set({name} {' '.join(f'[=[{value}]=]' for value in values)})")
    return "\n".join(lines) + "\n"


def _configure() -> None:
    # The empty flags keep the user's CFLAGS and LDFLAGS, meant for Linux, out of the kernel.
    command = ["cmake", "-G", "Ninja", "-S", str(paths.ROOT), "-B", str(paths.BUILD)]
    command += [f"-DCMAKE_{language}_COMPILER={target.COMPILER}" for language in ("C", "ASM")]
    command += [f"-DCMAKE_{name}_FLAGS=" for name in ("C", "ASM", "EXE_LINKER")]
    command += ["-DCMAKE_BUILD_TYPE=", "--log-level=WARNING"]
    # An interrupted attempt may have left a cache that says the compiler does not work.
    (paths.BUILD / "CMakeCache.txt").unlink(missing_ok=True)
    shutil.rmtree(paths.BUILD / "CMakeFiles", ignore_errors=True)
    if subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode != 0:
        raise ToolError("CMake could not configure the build; its message is above")


def _run_ninja(targets: Sequence[str]) -> None:
    """Ninja's output goes to standard error, less what it says when it has nothing to do."""
    idle = (b"Re-checking globbed directories", b"ninja: no work to do")
    with subprocess.Popen(
        ["ninja", *targets],
        cwd=paths.BUILD,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        preexec_fn=process.dying_with_parent(signal.SIGTERM),
    ) as ninja:
        for line in ninja.stdout or ():
            if not any(phrase in line for phrase in idle):
                sys.stderr.buffer.write(line)
                sys.stderr.flush()
    if ninja.returncode != 0:
        raise ToolError("the build failed; the first error is above")


def build(targets: Sequence[str] = (), groups: Iterable[str] = ()) -> dict[str, Path]:
    """Build the given Ninja targets, or everything. Returns what `set_up` does."""
    if paths.IS_SDK:  # it comes built, and is never written to
        packages.ensure(groups)
        return {"CHCORE_NEWLIB_PREFIX": paths.SDK_NEWLIB}
    found = set_up(groups)
    if os.environ.get("CHCORE_NO_BUILD"):
        return found
    with files.locked(paths.BUILD / ".lock", "building"):
        files.update(paths.BUILD / "settings.cmake", _settings(found))
        if not (paths.BUILD / "build.ninja").exists():
            _configure()
        _run_ninja(targets)
    return found
