"""Compile third-party sources into an archive, once for all checkouts that share dependencies.

The result is filed under the preprocessed text, so a change to libc's types or constants compiles
it again. Prototypes are left out of that: POSIX fixes them, and a new one in a header is no reason
to spend a minute on SQLite.
"""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from ..base import files, process, target
from ..base.arguments import Parser
from ..setup import cache

_PROTOTYPE = re.compile(r"^(?!typedef)\w[\w *]*[ *]\w+ ?\([^{};]*\);\n", re.MULTILINE)
_INCLUDE_PATH = ("-I", "-isystem")


def recipe(compiler: list[str], sources: list[Path]) -> str:
    """What the compiled code depends on, without the paths of any one checkout."""
    parts = [process.output([target.COMPILER, "--version"])]
    parts += [flag for flag in compiler if not flag.startswith(_INCLUDE_PATH)]
    for source in sources:
        text = process.output([*compiler, "-E", "-P", source])
        parts += [source.read_text(errors="replace"), *_PROTOTYPE.sub("", text).split()]
    return " ".join(parts)


def main(argv: list[str]) -> int:
    parser = Parser("build-upstream", __doc__, "--flag=-O2 libx.a x.c")
    parser.add_argument("--flag", action="append", default=[], help="one for the compiler")
    parser.add_argument("archive", type=Path)
    parser.add_argument("sources", type=Path, nargs="+")
    options = parser.parse_args(argv)
    compiler = [target.COMPILER, *options.flag]
    name = options.archive.name

    def compile_into(folder: Path) -> None:
        cache.step(f"compiling {name}", [*compiler, "-c", *options.sources], folder)
        objects = sorted(folder.glob("*.o"))
        process.output(["ar", "rcs", folder / name, *objects])
        for file in objects:
            file.unlink()

    built = cache.entry(options.archive.stem, recipe(compiler, options.sources), compile_into)
    with files.replacing(options.archive) as draft:
        shutil.copyfile(built / name, draft)
    return 0
