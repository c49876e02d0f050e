"""Copy the files of a disk image into a directory. The image is never changed, and neither is a
file that exists already: that is an error."""

from __future__ import annotations

from pathlib import Path

from ..base.arguments import Parser
from ..binaries import disk_image


def main(argv: list[str]) -> int:
    parser = Parser("extract", __doc__, "disk.img files")
    parser.add_argument("image", type=Path, metavar="IMAGE")
    parser.add_argument("directory", type=Path, metavar="DIR", help="it is made if need be")
    options = parser.parse_args(argv)

    with disk_image.held(options.image):
        disk_image.operate(options.image, "fsck", options.image)  # a bad image leaves no DIR
        options.directory.mkdir(mode=0o775, parents=True, exist_ok=True)
        summary = disk_image.operate(options.image, "extract", options.image, options.directory)
    print(f"{options.image}: {summary}")
    return 0
