"""Fail if the kernel's code holds a forbidden sequence that is not a listed instruction.

A domain can jump to any byte of the kernel, so every such site needs a guard after it. A label
named `listed_*` on the instruction says that it has one.
"""

from __future__ import annotations

import bisect
import subprocess
from collections.abc import Iterator
from pathlib import Path

from ..base import paths
from ..base.arguments import Parser
from ..base.errors import ToolError, say
from ..binaries import elf

_PREFIXES = (0x66, 0xF3)


def _sites(scanner: Path, code: elf.Code) -> Iterator[tuple[int, str]]:
    result = subprocess.run([scanner], input=code.data, stdout=subprocess.PIPE, check=False)
    if result.returncode != 0:
        raise ToolError(f"{scanner} failed")
    for line in result.stdout.decode().splitlines():
        offset, name = line.split(" ", 1)
        yield int(offset), name


def _instruction_starts(data: bytes, opcode: int) -> Iterator[int]:
    """The scanner finds the opcode, but a label comes before the instruction's prefixes."""
    yield opcode
    if opcode > 0 and data[opcode - 1] & 0xF0 == 0x40:  # REX
        opcode -= 1
        yield opcode
    if opcode > 0 and data[opcode - 1] in _PREFIXES:
        yield opcode - 1


def _place(symbols: list[tuple[int, str]], address: int) -> str:
    index = bisect.bisect_left(symbols, (address + 1, ""))
    if index == 0:
        return f"{address:#x}"
    start, name = symbols[index - 1]
    return f"{address:#x} ({name}+{address - start:#x})"


def main(argv: list[str]) -> int:
    parser = Parser("check-kernel", __doc__, "build/kernel/kernel.elf")
    parser.add_argument("--scanner", type=Path, default=paths.HOST_TOOLS / "scan-bytes")
    parser.add_argument("kernel", type=Path)
    options = parser.parse_args(argv)

    runs, symbols = elf.code(options.kernel), elf.symbols(options.kernel)
    if not runs:
        raise ToolError(f"{options.kernel} has no executable section to scan")
    listed = {address for address, name in symbols if name.startswith("listed_")}
    status = 0
    for code in runs:
        for offset, name in _sites(options.scanner, code):
            if listed.isdisjoint(
                code.address + at for at in _instruction_starts(code.data, offset)
            ):
                place = _place(symbols, code.address + offset)
                say(f"{options.kernel.name}: unlisted {name} at {place}")
                status = 1
    return status
