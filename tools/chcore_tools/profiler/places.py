"""Finds the program and the function that each block of code belongs to.

The guest does not say which program is in a slot, and slots are reused. So the bytes that ran are
compared with the programs' files, in the order in which they first ran.
"""

from __future__ import annotations

import bisect
import functools
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..base import paths, target
from ..binaries import elf
from .counts import Block

KERNEL = "kernel"
_UNKNOWN = "[unknown]"
_LEAST_EVIDENCE = 12  # bytes; a shorter block may be in some other program by chance


class Image:
    def __init__(self, name: str, path: Path) -> None:
        self.name, self.path = name, path
        self._code = elf.code(path)

    def holds(self, address: int, code: bytes) -> bool:
        return any(
            address >= run.address and run.data.startswith(code, address - run.address)
            for run in self._code
        )

    @functools.cached_property
    def _symbols(self) -> list[tuple[int, str]]:
        return [symbol for symbol in elf.symbols(self.path) if not symbol[1].startswith("listed_")]

    def function(self, address: int) -> str:
        index = bisect.bisect_left(self._symbols, (address + 1, "")) - 1
        if index < 0 or not any(0 <= address - run.address < len(run.data) for run in self._code):
            return _UNKNOWN
        name = self._symbols[index][1].removeprefix(target.LIBC_PREFIX)
        return re.sub(r"\.(part|isra|constprop|cold)\b.*", "", name)


class Place(NamedTuple):
    process: str
    function: str
    image: Image | None = None
    address: int = 0  # in the image


@functools.cache
def _layout() -> dict[str, int]:
    headers = (paths.ROOT / "kernel" / folder / "layout.h" for folder in ("uapi", "arch"))
    text = "".join(header.read_text() for header in headers)
    found = re.findall(r"^#define (\w+) (0x[0-9a-f]+|\d+)\b", text, re.MULTILINE)
    return {name: int(value, 0) for name, value in found}


def _in_kernel(kernel: Image, address: int) -> Place:
    if _layout()["KERNEL_BASE"] <= address < _layout()["FIXED_IDT"]:
        return Place(KERNEL, kernel.function(address), kernel, address)
    return Place(KERNEL, "[root table switch]" if address > _layout()["FIXED_IDT"] else _UNKNOWN)


def _in_slot(image: Image | None, slot: int, offset: int) -> Place:
    layout, process = _layout(), image.name if image else f"slot-{slot}"
    if layout["SLOT_SYSCALL"] <= offset < layout["SLOT_ENTRIES"]:
        return Place(process, "[syscall page]")
    if layout["SLOT_ENTRIES"] <= offset < layout["SLOT_FORKED_THREADS"]:
        return Place(process, "[gate or call stub]")
    address = offset - layout["SLOT_IMAGE"]
    return Place(process, image.function(address), image, address) if image else Place(process, "?")


def _tenants(blocks: Sequence[Block], programs: Sequence[Image]) -> list[Image | None]:
    """The program that was in the slot when each of the slot's blocks first ran."""
    tenants: list[Image | None] = []
    candidates: list[Image] = []
    for index, block in enumerate(blocks):
        address, code = (
            block.address % _layout()["SLOT_BYTES"] - _layout()["SLOT_IMAGE"],
            block.code,
        )
        fitting = [image for image in candidates if image.holds(address, code)]
        if fitting:
            candidates = fitting
        elif len(code) >= _LEAST_EVIDENCE:
            # Code that fits no file was made by the kernel or the rewriter, and proves nothing.
            others = [image for image in programs if image.holds(address, code)]
            if others:
                tenants += [(candidates or others)[0]] * (index - len(tenants))
                candidates = others
    return tenants + [candidates[0] if candidates else None] * (len(blocks) - len(tenants))


def locate(blocks: Sequence[Block], kernel: Image, programs: Sequence[Image]) -> list[Place]:
    places = {}
    slots = defaultdict(list)
    for index, block in enumerate(blocks):
        slot = block.address // _layout()["SLOT_BYTES"]
        if 0 <= block.address - _layout()["BRIDGES"] < _layout()["BRIDGES_BYTES"]:
            places[index] = Place("[bridges]", "[bridge]")
        elif slot <= _layout()["MAX_PROCESSES"]:
            slots[slot].append(index)
        else:
            places[index] = _in_kernel(kernel, block.address)
    for slot, indices in slots.items():
        for index, image in zip(indices, _tenants([blocks[i] for i in indices], programs)):
            places[index] = _in_slot(image, slot, blocks[index].address % _layout()["SLOT_BYTES"])
    return [places[index] for index in range(len(blocks))]
