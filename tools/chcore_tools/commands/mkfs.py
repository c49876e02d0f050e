"""Make a disk image with a new file system, for `chcore run --disk IMAGE`.

The image is a sparse file. If anything fails, no image is made and an old one stays as it was.
"""

from __future__ import annotations

import os
from contextlib import ExitStack
from pathlib import Path

from ..base import arguments
from ..base.errors import ToolError, UsageError, describe
from ..binaries import disk_image

_LEAST_BYTES = arguments.MIB
_MOST_BYTES = 256 * arguments.GIB
_BLOCK_BYTES = 4096


def _make(image: Path, size: int, source: Path | None) -> str:
    final = image.resolve()
    unfinished = final.with_name(f".mkfs-{os.getpid()}")
    try:
        with unfinished.open("xb") as file:
            file.truncate(size - size % _BLOCK_BYTES)
        summary = disk_image.operate(image, "mkfs", unfinished, *([source] if source else []))
        unfinished.replace(final)
    except OSError as error:
        raise ToolError(describe(error, f"cannot make {image}")) from None
    finally:
        unfinished.unlink(missing_ok=True)
    return summary


def main(argv: list[str]) -> int:
    parser = arguments.Parser("mkfs", __doc__, "disk.img", "disk.img --size 2G --from site")
    add = parser.add_argument
    add("image", type=Path, metavar="IMAGE")
    add("--size", type=arguments.size, default="256M", help="from 1M to 256G; default: 256M")
    add("--from", dest="source", type=Path, metavar="DIR", help="copy this directory's contents in")
    add("--force", action="store_true", help="replace IMAGE if it exists")
    options = parser.parse_args(argv)

    if not _LEAST_BYTES <= options.size <= _MOST_BYTES:
        raise UsageError("--size must be from 1M to 256G")
    if options.source and not options.source.is_dir():
        raise UsageError(f"--from: {options.source} is not a directory")
    with ExitStack() as stack:
        if options.image.exists():
            stack.enter_context(disk_image.held(options.image, to_change=True))
            if options.image.stat().st_size and not options.force:
                raise ToolError(f"{options.image} exists; --force replaces it and all its files")
        print(f"{options.image}: {_make(options.image, options.size, options.source)}")
    return 0
