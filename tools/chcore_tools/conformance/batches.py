"""Builds the tests into a few programs, each of which holds many.

A program for each test would mean over a thousand links after every change to the C library, and
as many copies of that library for the firmware to load. A test is compiled again only when a
standard header has changed.
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from ..base import files, paths, process, target
from . import suite
from .suite import Outcome

MAIN_TARGET = "posix_batch"
_MAIN = paths.BUILD / "test-objects" / "guest" / MAIN_TARGET / f"lib{MAIN_TARGET}.a"
_OBJECTS = paths.BUILD / "posix"
_BATCH_TESTS = 32  # each process gets a copy of its whole batch
# The suite is older than the warnings that gcc 14 takes for errors. With -fwhole-program every
# name in a test is its own, but for the one that _compile declares.
_FLAGS = ("-std=gnu99", "-D_GNU_SOURCE", "-w", "-fpermissive", "-fwhole-program", "-pipe")


class Batch(NamedTuple):
    program: Path
    tests: Sequence[str]


def _symbol(name: str) -> str:
    return "test_" + re.sub(r"\W", "_", name)


def _object_folder(tree: Path, newlib: Path) -> Path:
    """It is named after all that the objects depend on."""
    digest = hashlib.sha256(repr((str(tree), str(newlib), _FLAGS, target.ABI_FLAGS)).encode())
    include = target.own_headers()[0]
    for header in sorted(include.rglob("*.h")):
        if include / "chcore" not in header.parents:
            digest.update(os.fsencode(header) + header.read_bytes())
    folder = _OBJECTS / digest.hexdigest()[:10]
    if not folder.exists():
        shutil.rmtree(_OBJECTS, ignore_errors=True)
        folder.mkdir(parents=True)
        (folder / "main.h").write_text("int main() __attribute__((externally_visible));\n")
    return folder


def _compile(tree: Path, newlib: Path, folder: Path, name: str) -> Outcome | None:
    """Leaves the test's object file in the folder, or else the compiler's message."""
    made, log = (folder / f"{_symbol(name)}.{suffix}" for suffix in ("o", "log"))
    if not made.exists() and not log.exists():
        headers = [*target.own_headers(), *target.system_headers(newlib), tree / "include"]
        command = [target.COMPILER, *target.ABI_FLAGS, *_FLAGS, f"-Dmain={_symbol(name)}"]
        command += ["-include", str(folder / "main.h"), *(f"-isystem{path}" for path in headers)]
        command += [f"-fmacro-prefix-map={suite.source(tree, name).parent}/="]
        draft = made.with_suffix(".draft")
        command += ["-c", str(suite.source(tree, name)), "-o", str(draft)]
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", check=False
        )
        if done.returncode == 0:
            draft.rename(made)
        elif errors := re.findall(r"\berror: (.*)", done.stderr):
            log.write_text(errors[0])
        else:  # the compiler was interrupted, which is nothing to remember
            return Outcome("does not compile", done.stderr)
    return None if made.exists() else Outcome("does not compile", log.read_text())


def _lacking(objects: dict[str, Path]) -> dict[str, list[str]]:
    """For each test that cannot be linked, the functions that the C library lacks."""
    archives = [path for path in paths.LIBC.parent.glob("*.a") if path != paths.LIBC]
    defined = process.output(["nm", "--defined-only", "--extern-only", "-j", *archives])
    offered = {*defined.split(), *re.findall(r'PROVIDE\("(\w+)"', paths.LIBC.read_text())}
    names = {str(path): name for name, path in objects.items()}
    listing = process.output(["nm", "--undefined-only", "--print-file-name", "-P", *names])
    lacking = defaultdict(list)
    for path, symbol in re.findall(r"^(.*): ([A-Za-z]\w*) U", listing, re.MULTILINE):
        if symbol not in offered:
            lacking[names[path]].append(symbol)
    return lacking


def _without_main(objects: dict[str, Path]) -> list[str]:
    defined = process.output(["nm", "--defined-only", "--extern-only", "-j", *objects.values()])
    mains = set(defined.split())
    return [name for name in objects if _symbol(name) not in mains]


def _link(batch: Batch, objects: dict[str, Path]) -> None:
    table = "".join(f"int {_symbol(name)}();\n" for name in batch.tests)
    rows = "".join(f'{{"{name}", {_symbol(name)}}},\n' for name in batch.tests)
    table += f"const struct {{ char *name; int (*main)(); }} tests[] = {{\n{rows}{{0}}}};\n"
    parts: list[str | Path] = [
        *(objects[name] for name in batch.tests),
        _MAIN,
        "-Xlinker",
        paths.LIBC,
    ]
    flags = [*target.ABI_FLAGS, *target.LINK_FLAGS, "-s", "-o", str(batch.program)]
    process.output([target.COMPILER, *flags, "-xc", "-", "-xnone", *parts], table)


def build(
    tree: Path, newlib: Path, names: Sequence[str], destination: Path, jobs: int
) -> tuple[list[Batch], dict[str, Outcome]]:
    """The batches, and the outcome of each test that could not be built."""
    with files.locked(paths.BUILD / ".posix.lock", "building"), ThreadPoolExecutor(jobs) as pool:
        folder = _object_folder(tree, newlib)
        compiled = pool.map(lambda name: _compile(tree, newlib, folder, name), names)
        failed = {name: outcome for name, outcome in zip(names, compiled) if outcome}
        objects = {name: folder / f"{_symbol(name)}.o" for name in names if name not in failed}
        for name, symbols in _lacking(objects).items() if objects else ():
            failed[name] = Outcome("needs a function that is missing", " ".join(symbols))
        for name in _without_main(objects) if objects else ():
            failed[name] = Outcome("has nothing to run")
        good = [name for name in names if name not in failed]
        batches = [
            Batch(destination / str(at // _BATCH_TESTS), good[at : at + _BATCH_TESTS])
            for at in range(0, len(good), _BATCH_TESTS)
        ]
        list(pool.map(lambda batch: _link(batch, objects), batches))
    return batches, failed
