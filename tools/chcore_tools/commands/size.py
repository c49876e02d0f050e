"""Count the lines of C and assembly that isolation depends on, by part.

`code` leaves out blank lines and comments. The core kernel is all of kernel.elf but the monitor;
the status is 1 if its code is over the budget. `libc` and `third party` are what the trusted
programs link; of the latter, only the lines that became machine code are counted.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..base import paths
from ..base.arguments import Parser
from ..base.errors import ToolError
from ..binaries import elf
from ..setup import builder

BUDGET = 10000
_SUFFIXES = (".c", ".h", ".S", ".inc", ".ld")
# Literals are matched too, so that what looks like a comment inside one is kept.
_TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|/\*.*?\*/|//[^\n]*""", re.DOTALL)

_CORE_BESIDE_KERNEL = {"boot": "boot/*", "gates": "gates/*", "scanner": "rewriter/scan.*"}
# procmgr may create processes and reach devices, the shell may manage every process, and a driver
# that programs DMA reaches any memory.
_OTHERS = {
    "monitor": "monitor/*",
    "procmgr": "servers/procmgr/*",
    "ELF reader": "elf/*",
    "shell": "apps/shell/*",
    "drivers": "servers/virtio*/*",
}
_PROGRAMS = ("procmgr", "sh", "virtio-blk", "virtio-net")


class Part(NamedTuple):
    part: str
    code: int
    lines: int


def code_lines(text: str) -> int:
    bare = _TOKEN.sub(lambda m: "\n" * m[0].count("\n") if m[0][0] == "/" else m[0], text)
    return sum(bool(line.strip()) for line in bare.splitlines())


def _count(name: str, files: Iterable[Path]) -> Part:
    texts = [file.read_text() for file in files if file.suffix in _SUFFIXES]
    return Part(name, sum(map(code_lines, texts)), sum(text.count("\n") for text in texts))


def _parts(patterns: dict[str, str]) -> list[Part]:
    return [_count(name, paths.ROOT.glob(pattern)) for name, pattern in patterns.items()]


def _libraries() -> list[Part]:
    """Whatever else the trusted programs hold, as their debugging information tells it."""
    builder.build(_PROGRAMS)
    linked = set().union(*(elf.source_lines(paths.BUILD / "symbols" / name) for name in _PROGRAMS))
    counted = {file for pattern in _OTHERS.values() for file in paths.ROOT.glob(pattern)}
    ours, others = set(), 0
    for name, _ in linked:
        # An SDK has been moved since it was built.
        folder = paths.BUILT_IN / "build" if paths.IS_SDK else paths.BUILD
        inside = Path(os.path.relpath(folder / name, paths.BUILT_IN))
        if inside.parts[0] in ("..", "build"):
            others += 1
        else:
            ours.add(paths.ROOT / inside)
    return [_count("libc", ours - counted), Part("third party", others, others)]


def _sum(name: str, parts: list[Part]) -> Part:
    return Part(name, sum(part.code for part in parts), sum(part.lines for part in parts))


def main(argv: list[str]) -> int:
    parser = Parser("size", __doc__, "", "--json")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    options = parser.parse_args(argv)

    folders = sorted(path.name for path in (paths.ROOT / "kernel").iterdir() if path.is_dir())
    kernel = {f"kernel/{name}": f"kernel/{name}/**/*" for name in folders}
    pieces = _parts({**kernel, "linker script": "kernel/*", **_CORE_BESIDE_KERNEL})
    core, others = _sum("core kernel", pieces), [*_parts(_OTHERS), *_libraries()]
    if not options.json:
        print(f"{'part':18}{'code':>7}{'lines':>8}")
    for part in (*pieces, core, *others, _sum("total", [core, *others])):
        name = f"  {part.part}" if part in pieces else part.part
        budget = f"   budget: {BUDGET:,} of code" if part is core else ""
        line = f"{name:18}{part.code:7,}{part.lines:8,}{budget}"
        print(json.dumps(part._asdict()) if options.json else line)
    if core.code > BUDGET:
        raise ToolError(f"the core kernel is {core.code - BUDGET:,} lines over its budget")
    return 0
