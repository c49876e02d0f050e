"""Turns C files into programs: one for each file that has a main, named after that file."""

from __future__ import annotations

import codecs
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from ..base import paths, process, target
from ..base.errors import ToolError, UsageError

# As in apps/bench/linux/CMakeLists.txt: no hardening that ChCore's copies lack.
_UNHARDENED = ("-fno-stack-protector", "-fcf-protection=none", "-U_FORTIFY_SOURCE")
_SHELL_WORDS = ("cd", "exit", "export", "lift", "pwd", "unset", "wait")
_TITLES = {"chcore": "ChCore", "linux": "Linux"}


def sources(words: Sequence[str]) -> list[Path]:
    """The C files, each once. Headers are passed over, so that `src/*` will do."""
    found: dict[Path, Path] = {}
    for path in map(Path, words):
        if not path.is_file():
            raise UsageError(f"{path} is a folder" if path.is_dir() else f"there is no {path}")
        if path.suffix == ".h":
            continue
        if path.suffix != ".c":
            raise UsageError(
                f"{path} is not a C file; `--add FILE:/tmp/` gives programs their data"
            )
        if path.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise ToolError(f"{path} is UTF-16 text, which gcc cannot read; save it as UTF-8")
        # gcc would take these for an option and for a file of options.
        is_plain = not str(path).startswith(("-", "@"))
        found.setdefault(path.resolve(), path if is_plain else path.absolute())
    return list(found.values())


def _compiler(system: str, work: Path) -> list[str]:
    if system == "chcore":
        return [sys.executable, str(paths.TOOL), "cc", "-O2"]
    # This is the only header of ChCore's that means anything on Linux.
    (work / "chcore").mkdir()
    shutil.copy(paths.ROOT / "libc" / "include" / "chcore" / "profile.h", work / "chcore")
    return [target.COMPILER, "-O2", *_UNHARDENED, "-static", "-pthread", "-isystem", str(work)]


def _symbols(file: Path) -> set[str]:
    listing = process.output(["nm", "--defined-only", "--extern-only", "--portability", file])
    return {line.split()[0] for line in listing.splitlines()}


def _check_names(mains: Sequence[Path]) -> None:
    """Refuse those that could not be run by their names."""
    named: dict[str, Path] = {}
    for source in mains:
        if (other := named.setdefault(source.stem, source)) != source:
            raise ToolError(f"{other} and {source} would both be `{source.stem}`; rename one")
        if source.stem in _SHELL_WORDS or ":" in source.stem:
            raise ToolError(
                f"the shell could not run a program named `{source.stem}`; rename {source}"
            )


def build(files: Sequence[Path], flags: Sequence[str], system: str, work: Path) -> Path:
    """Gives the folder of the programs. `work` is a new folder, and `flags` are gcc's."""
    folder = work / "programs"
    folder.mkdir(parents=True)
    compiler = _compiler(system, work)

    def call(what: str, *words: str | Path) -> None:
        command = [*compiler, *flags, *words]
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
            remedy = "; `--only` can leave Linux out" if system == "linux" else ""
            raise ToolError(f"{what} for {_TITLES[system]}; the error is above{remedy}")

    objects = {source: work / f"{index}.o" for index, source in enumerate(files)}
    for source, file in objects.items():
        call(f"{source} does not compile", "-c", source, "-o", file)
    mains = [source for source, file in objects.items() if "main" in _symbols(file)]
    if files and not mains:
        raise ToolError("none of the C files has a main, so there is no program to run")
    _check_names(mains)

    others = [file for source, file in objects.items() if source not in mains]
    if others and len(mains) > 1:
        # Each program takes only the files that it needs: one may call into another's main file.
        process.output(["ar", "rcs", work / "others.a", *others])
        others = [work / "others.a"]
    for source in mains:
        call(f"{source} does not link", objects[source], *others, "-lm", "-o", folder / source.stem)
    return folder


def is_server(program: Path) -> bool:
    """Whether it is a server in ChCore's sense: others call it, by a name that it registers."""
    return any(name.endswith("service_register") for name in _symbols(program))
