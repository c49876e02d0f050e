"""How to load the plugin, and the file that it writes. tools/profiler/plugin.c has the format."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..base import paths
from ..base.errors import ToolError

TARGET = "profiler"


class Block(NamedTuple):
    address: int
    instructions: list[str]  # each in hex

    @property
    def code(self) -> bytes:
        return bytes.fromhex("".join(self.instructions))


class Node(NamedTuple):
    parent: int  # 0 for none, otherwise one more than its index
    block: int
    runs: int


class Region(NamedTuple):
    operations: int
    instructions: int
    wrpkru: int
    cr3_writes: int
    half_switches: int
    locked: int = 0  # instructions with the kernel's lock


@dataclass
class Counts:
    blocks: list[Block] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)

    def total(self) -> Region:
        return Region(*map(sum, zip(*self.regions)))


def plugin_option(output: Path, stacks: bool = True) -> str:
    """The value of QEMU's `-plugin`."""
    words = [f"file={paths.HOST_TOOLS / TARGET}.so", f"out={output}"]
    return ",".join(word.replace(",", ",,") for word in words + ([] if stacks else ["stacks=off"]))


def read(path: Path) -> Counts:
    counts = Counts()
    with path.open() as file:
        for line in file:
            kind, *words = line.split()
            if kind == "block" and len(words) == 2:
                counts.blocks.append(Block(int(words[0], 16), words[1].split(",")))
            elif kind == "node":
                counts.nodes.append(Node(*map(int, words)))
            elif kind == "region":
                counts.regions.append(Region(*map(int, words)))
            elif kind == "end":
                return counts
    raise ToolError("the emulator ended before it had written the profile")
