"""Count the lines of C and assembly that isolation depends on, by part.

`code` leaves out blank lines and comments. The whole kernel is all of kernel.elf but the monitor,
and the core is that without the files that only `shared`, VMFUNC, EPK and POSIX need. The status is
1 if either is over its budget. `libc` and `third party` are what the trusted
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

BUDGETS = {"core kernel": 8500, "whole kernel": 10000}
_SUFFIXES = (".c", ".h", ".S", ".inc", ".ld")
# Literals are matched too, so that what looks like a comment inside one is kept.
_TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|/\*.*?\*/|//[^\n]*""", re.DOTALL)

_CORE_BESIDE_KERNEL = {"boot": "boot/*", "gates": "gates/*", "scanner": "rewriter/scan.*"}
_ADDITIONS = {
    "shared": ["kernel/place/shared.*"],
    "VMFUNC": ["gates/bridge.*", "kernel/*/bridge.*", "kernel/*/views.*"],
    "EPK": ["kernel/*/epk.*"],
    "POSIX": ["kernel/posix/*"],
}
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


def _files(*patterns: str) -> set[Path]:
    return {file for pattern in patterns for file in paths.ROOT.glob(pattern)}


def _kernel() -> tuple[list[Part], list[Part]]:
    """The parts of the core, and the additions to it."""
    folders = sorted(path.name for path in (paths.ROOT / "kernel").iterdir() if path.is_dir())
    core = {f"kernel/{name}": f"kernel/{name}/**/*" for name in folders}
    core |= {"linker script": "kernel/*", **_CORE_BESIDE_KERNEL}
    added = {name: _files(*patterns) for name, patterns in _ADDITIONS.items()}
    parts = [_count(name, _files(where).difference(*added.values())) for name, where in core.items()]
    return [part for part in parts if part.lines], [_count(*each) for each in added.items()]


def _libraries() -> list[Part]:
    """Whatever else the trusted programs hold, as their debugging information tells it."""
    builder.build(_PROGRAMS)
    linked = set().union(*(elf.source_lines(paths.BUILD / "symbols" / name) for name in _PROGRAMS))
    counted = _files(*_OTHERS.values())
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

    pieces, additions = _kernel()
    core = _sum("core kernel", pieces)
    whole = _sum("whole kernel", [core, *additions])
    others = [*(_count(name, _files(where)) for name, where in _OTHERS.items()), *_libraries()]
    if not options.json:
        print(f"{'part':18}{'code':>7}{'lines':>8}")
    for part in (*pieces, core, *additions, whole, *others, _sum("total", [whole, *others])):
        name = f"  {part.part}" if part in pieces or part in additions else part.part
        budget = f"   budget: {BUDGETS[part.part]:,} of code" if part.part in BUDGETS else ""
        line = f"{name:18}{part.code:7,}{part.lines:8,}{budget}"
        print(json.dumps(part._asdict()) if options.json else line)
    for part in (core, whole):
        if part.code > BUDGETS[part.part]:
            excess = part.code - BUDGETS[part.part]
            raise ToolError(f"the {part.part} is {excess:,} lines over its budget")
    return 0
