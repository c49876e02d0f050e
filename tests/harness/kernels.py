"""Builds a kernel from a changed copy of its sources, for `run --kernel`.

Only the objects that a change reaches are compiled, and the others are the build's own. Nothing is
written outside the given folder.
"""

import functools
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from chcore_tools.base import process
from chcore_tools.base.paths import BUILD, KERNEL, ROOT
from chcore_tools.lint import compiled

FOLDERS = ("kernel", "gates")  # whose files an edit may change


class Edit(NamedTuple):
    file: str
    old: str  # must be there exactly once
    new: str

    def applied(self, text: str) -> str:
        assert text.count(self.old) == 1, f"{self.file} should have this once: {self.old}"
        return text.replace(self.old, self.new)


def _ninja(*words: str) -> list[str]:
    return process.output(["ninja", "-C", BUILD, "-t", *words]).splitlines()


@functools.cache
def _link_command() -> list[str]:
    words = shlex.split(_ninja("commands", "-s", str(KERNEL.relative_to(BUILD)))[-1])
    return [word for word in words if word not in (":", "&&")]


@functools.cache
def _objects() -> dict[str, tuple[list[str], set[Path]]]:
    """Each object of the kernel, with the command that compiles it and the files that it reads."""
    commands = {unit.object: unit.command for unit in compiled.units(BUILD)}
    found = {}
    for line in _ninja("deps", *(word for word in _link_command() if word.endswith(".o"))):
        if line.startswith(" "):
            found[next(reversed(found))][1].add((BUILD / line.strip()).resolve())
        elif name := line.partition(": #deps")[0]:
            found[name] = (commands[BUILD / name], set())
    return found


def _make(command: list[str], output: Path) -> str:
    words = [*command]
    words[words.index("-o") + 1] = str(output)
    done = subprocess.run(words, cwd=BUILD, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return str(output)


def edited_kernel(edits: list[Edit], folder: Path) -> Path:
    for name in FOLDERS:
        shutil.copytree(ROOT / name, folder / name)
    for edit in edits:
        (folder / edit.file).write_text(edit.applied((folder / edit.file).read_text()))

    changed = {ROOT / edit.file for edit in edits}
    fresh = {}
    for name, (command, reads) in _objects().items():
        if reads & changed:
            for part in FOLDERS:
                command = [word.replace(str(ROOT / part), str(folder / part)) for word in command]
            # What an edit leaves unused is no error.
            fresh[name] = _make([*command, "-w"], folder / f"{len(fresh)}.o")
    return Path(_make([fresh.get(word, word) for word in _link_command()], folder / "kernel.elf"))
