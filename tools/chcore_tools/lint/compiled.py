"""What the build knows: how each source is compiled, and which objects make each program."""

from __future__ import annotations

import json
import shlex
from pathlib import Path
from typing import NamedTuple

from ..base import process


class Unit(NamedTuple):
    source: Path
    command: list[str]
    object: Path

    def is_for_a_test(self, build: Path) -> bool:
        return build / "test-objects" in self.object.parents


def units(build: Path) -> list[Unit]:
    """A source appears once for each target that compiles it."""
    found = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        command = shlex.split(entry["command"])
        output = Path(entry["directory"], command[command.index("-o") + 1])
        found.append(Unit(Path(entry["file"]).resolve(), command, output))
    return found


def _inputs(build: Path, outputs: list[str]) -> dict[str, list[str]]:
    """The objects and archives that Ninja makes each output from."""
    found: dict[str, list[str]] = {}
    reading = False
    for line in process.output(["ninja", "-C", build, "-t", "query", *outputs]).splitlines():
        if not line.startswith(" "):
            inputs = found.setdefault(line.removesuffix(":"), [])
        elif not line.startswith("    "):
            reading = line.startswith("  input:")
        elif reading and line.endswith((".o", ".a")) and not line.startswith("    ||"):
            inputs.append(line.strip().removeprefix("| "))
    return found


def programs(build: Path) -> list[list[Path]]:
    """The objects of each program: its own, then those of its libraries."""
    listing = process.output(["ninja", "-C", build, "-t", "targets", "all"]).splitlines()
    linked = [line.split(": ")[0] for line in listing if "_EXECUTABLE_LINKER_" in line]
    inputs = _inputs(build, linked)
    while archives := {n for ns in inputs.values() for n in ns if n.endswith(".a")} - set(inputs):
        inputs.update(_inputs(build, sorted(archives)))

    def objects(name: str) -> list[Path]:
        if name.endswith(".o"):
            return [build / name]
        return [path for part in inputs[name] for path in objects(part)]

    return [objects(name) for name in linked]
