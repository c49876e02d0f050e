"""Put together the C library that programs link: ours, and newlib less what ours replaces.

Link order alone would not do: a function that only newlib's own code calls, memcpy say, would
be found in newlib first.
"""

from __future__ import annotations

import shutil
from pathlib import Path

from ..base import files, process
from ..base.arguments import Parser


def _definitions(archive: Path) -> list[tuple[str, str]]:
    """Each global symbol of an archive, with the member that defines it."""
    index = process.output(["nm", "--print-armap", "--defined-only", "--extern-only", archive])
    entries = (line.partition(" in ") for line in index.splitlines())
    return [(symbol, member) for symbol, separator, member in entries if separator]


def main(argv: list[str]) -> int:
    parser = Parser("make-sysroot", __doc__, "libchcore_libc.a newlib/lib sysroot/lib")
    parser.add_argument("ours", type=Path)
    parser.add_argument("newlib", type=Path)
    parser.add_argument("destination", type=Path)
    options = parser.parse_args(argv)

    ours = {symbol for symbol, _ in _definitions(options.ours)}
    parts = {
        "libchcore.a": options.ours,
        "libnewlib.a": options.newlib / "libc.a",
        "libnewlib-math.a": options.newlib / "libm.a",
    }
    for name, archive in parts.items():
        with files.replacing(options.destination / name) as draft:
            shutil.copyfile(archive, draft)
            replaced = {member for symbol, member in _definitions(draft) if symbol in ours}
            if replaced and archive != options.ours:
                process.output(["ar", "ds", draft, *sorted(replaced)])
    # A linker script: the parts call one another, so they are searched as a group.
    group = " ".join(f'"{options.destination / name}"' for name in parts)
    with files.replacing(options.destination / "libc.a") as draft:
        draft.write_text(f"GROUP({group} -lgcc)\n")
    return 0
