"""Check the format of the code, and run clang-tidy, ruff, mypy and shellcheck on it.

For the whole tree, also check that no folders depend on each other in a cycle.
"""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..base import paths, process
from ..base.arguments import Parser
from ..base.errors import ToolError, UsageError, say
from ..lint import clang_tidy, project
from ..setup import builder


def _chosen(names: list[str]) -> list[Path]:
    everything = project.files(paths.ROOT, paths.BUILD)
    chosen = set()
    for name in names:
        given = Path(name).resolve()
        matches = [path for path in everything if given == path or given in path.parents]
        if not matches:
            raise UsageError(f"{name} is not a file or folder of this project")
        chosen.update(matches)
    return sorted(chosen) if names else everything


def _language(path: Path) -> str:
    if path.suffix:
        return {".c": "c", ".h": "c", ".py": "python", ".sh": "shell"}.get(path.suffix, "")
    with path.open("rb") as file:
        first = file.readline(80).strip()
    if not first.startswith(b"#!"):
        return ""
    return "python" if b"python" in first else "shell" if first.endswith(b"sh") else ""


def _jobs(files: list[Path], programs: Path, reformat: bool) -> Iterator[process.Command]:
    c, python, shell = ([f for f in files if _language(f) == k] for k in ("c", "python", "shell"))
    if c:
        yield ["clang-format", *(["-i"] if reformat else ["--dry-run", "--Werror"]), *c]
    if python:
        yield [programs / "ruff", "format", *([] if reformat else ["--diff"]), *python]
    if reformat:
        return
    if python:
        yield [programs / "ruff", "check", "-q", *python]
    if any(paths.ROOT / "tools" in path.parents for path in python):
        yield [programs / "mypy", "--no-error-summary"]
    if shell:
        yield ["shellcheck", *shell]
    yield from clang_tidy.jobs([path for path in c if path.suffix == ".c"])


def _run(command: process.Command) -> str:
    """The findings, or nothing if there are none."""
    result = subprocess.run(
        command, cwd=paths.ROOT, capture_output=True, text=True, errors="replace", check=False
    )
    if result.returncode == 0:
        return ""
    return result.stdout + result.stderr or f"{command[0]} failed without a message\n"


def main(argv: list[str]) -> int:
    parser = Parser("lint", __doc__, "", "kernel/mm libc/ipc/ipc.c", "--format")
    parser.add_argument("--format", action="store_true", help="reformat instead of checking")
    parser.add_argument("files", nargs="*", metavar="FILE", help="files or folders (default: all)")
    options = parser.parse_args(argv)

    for name in options.files:  # before set-up, which may be long
        if not os.path.exists(name):
            raise UsageError(f"{name} is not a file or folder; check the path")
    programs = builder.set_up(["lint", "git"])["CHCORE_PYTHON"].parent
    files = _chosen(options.files)
    if not options.format and any(path.suffix == ".c" for path in files):
        builder.build()  # for the compile commands, the generated headers and the objects
    jobs = list(_jobs(files, programs, options.format))
    if not options.files and not options.format:
        jobs.insert(0, [sys.executable, paths.TOOL, "check-cycles"])
    failures = 0
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        for findings in filter(None, pool.map(_run, jobs)):
            sys.stdout.write(findings)
            sys.stdout.flush()
            failures += 1
    finally:
        pool.shutdown(cancel_futures=True)
    if failures:
        raise ToolError(f"lint: {failures} of {len(jobs)} checks failed")
    if not options.format:
        say(f"lint: all {len(jobs)} checks passed")
    return 0
