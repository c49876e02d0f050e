"""Compile and link a ChCore program from .c and .S files. The arguments are gcc's.

The result is a static PIE linked with ChCore's libc. What a program cannot have is refused with
the reason: AVX-512, pointers to nested functions, alignments above 2 MiB, shared libraries, and
libraries built for Linux.

--two-xmm keeps gcc to two vector registers, as for the stock servers, so that gates have less
to wipe.

`chcore-cc` is the same as one word, for `./configure --host=x86_64-elf CC=chcore-cc`.
`chcore cc --toolchain-file` prints the path to give CMake as CMAKE_TOOLCHAIN_FILE.
"""

from __future__ import annotations

import re
import shlex
import subprocess
from pathlib import Path

from ..base import paths, target
from ..base.arguments import Parser
from ..base.errors import ToolError, UsageError
from ..binaries import refusals, uses
from ..setup import builder

_STOP_BEFORE_LINKING = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"}
# Not -dumpdir or -dumpbase, which are options of a compilation.
_QUERIES = ("--version", "-dumpversion", "-dumpfullversion", "-dumpspecs", "-print-", "--print-")
# gcc writes nothing for these, so a file with the output's name is not ours to judge or remove.
_DRY_RUNS = {"-###", "-Wl,--version", "-Wl,--help"}
_PARTIAL_LINK = re.compile(r"-r|-Wl,(.*,)?(-r|--relocatable)(,.*)?")
_SEPARATE_VALUE = {"-l", "-L", "-o"}
_MAX_RESPONSE_DEPTH = 16


def _expanded(argv: list[str], depth: int = 0) -> list[str]:
    """The arguments with each @FILE read in, so that nothing escapes the checks."""
    words = []
    for word in argv:
        if not word.startswith("@") or not Path(word[1:]).is_file():
            words.append(word)
        elif depth == _MAX_RESPONSE_DEPTH:
            raise UsageError(f"{word} includes itself")
        else:
            try:
                words += _expanded(shlex.split(Path(word[1:]).read_text()), depth + 1)
            except ValueError as error:
                raise UsageError(f"cannot read {word}: {error}") from None
    return words


def _joined(argv: list[str]) -> list[str]:
    """`-l m` becomes `-lm`, and likewise for the other options whose values matter here."""
    words, rest = [], iter(argv)
    for word in rest:
        value = next(rest, None) if word in _SEPARATE_VALUE else ""
        if value is None:
            raise UsageError(f"{word} needs a value")
        words.append(word + value)
    return words


def _values(words: list[str], option: str) -> list[str]:
    return [word[len(option) :] for word in words if word.startswith(option)]


def _library(name: str, folders: list[str]) -> list[str]:
    """gcc would go on to search the host's folders, whose libraries expect glibc."""
    for folder in folders:
        path = Path(folder) / (name[1:] if name.startswith(":") else f"lib{name}.a")
        if path.is_file():
            return ["-Xlinker", str(path)]
    if name in target.PARTS_OF_LIBC:
        return []
    raise ToolError(
        f"cannot find -l{name}: only static libraries in -L folders can be linked, "
        "since the host's are built for Linux"
    )


def _link_flags(words: list[str]) -> list[str]:
    """A partial link makes an object file, which gets libc only when it becomes a program."""
    if any(_PARTIAL_LINK.fullmatch(word) for word in words):
        return list(target.PARTIAL_LINK_FLAGS)
    return [*target.LINK_FLAGS, "-Xlinker", str(paths.LIBC)]


def _command(words: list[str], newlib: Path, linking: bool) -> list[str]:
    given = []
    for word in words:
        if word.startswith("-l"):
            given += _library(word[2:], _values(words, "-L")) if linking else []
        elif word == "--two-xmm":
            given += target.TWO_XMM_FLAGS
        elif word not in target.REDUNDANT_FLAGS:
            given.append(word)
    headers = [f"-isystem{path}" for path in target.own_headers() + target.system_headers(newlib)]
    link = _link_flags(words) if linking else []
    return [target.COMPILER, *target.ABI_FLAGS, *given, *headers, *link]


def _products(words: list[str], linking: bool) -> list[Path]:
    """The ELF files that gcc has written."""
    if _DRY_RUNS.intersection(words):
        return []
    if not linking and _STOP_BEFORE_LINKING.intersection(words) != {"-c"}:
        return []
    sources = [Path(word) for word in words if word.endswith((".c", ".S", ".s", ".i"))]
    defaults = ["a.out"] if linking else [f"{source.stem}.o" for source in sources]
    return [Path(name) for name in _values(words, "-o")[-1:] or defaults if Path(name).is_file()]


def main(argv: list[str]) -> int:
    parser = Parser("cc", __doc__, "-O2 -o hello hello.c")
    parser.usage = "chcore cc [GCC ARGUMENTS]"
    if not argv:
        parser.error("no input files")
    if argv in (["-h"], ["--help"]):
        parser.print_help()
        return 0
    if argv == ["--toolchain-file"]:
        print(paths.TOOLCHAIN_FILE)
        return 0
    if "-dumpmachine" in argv:  # makefiles choose their platform's code by it
        print(target.MACHINE)
        return 0
    if argv == ["-v"] or any(word.startswith(_QUERIES) for word in argv):
        return subprocess.run([target.COMPILER, *argv], check=False).returncode

    words = _joined(_expanded(argv))
    refusals.check_options(words)
    linking = _STOP_BEFORE_LINKING.isdisjoint(words)
    newlib = builder.build(["sysroot"], ["compile"])["CHCORE_NEWLIB_PREFIX"]
    if subprocess.run(_command(words, newlib, linking), check=False).returncode != 0:
        return 1
    for product in _products(words, linking):
        try:
            refusals.check_product(product)
            if linking:
                uses.write(product)
        except ToolError:
            product.unlink()  # or make would take it to be up to date
            raise
    return 0
