"""Check a disk image, as the server does when it mounts one. The image is never changed.

The status is 0 if it is consistent. What a power failure left in its log counts as applied.
"""

from __future__ import annotations

from pathlib import Path

from ..base.arguments import Parser
from ..binaries import disk_image


def main(argv: list[str]) -> int:
    parser = Parser("fsck", __doc__, "disk.img")
    parser.add_argument("image", type=Path, metavar="IMAGE")
    image = parser.parse_args(argv).image

    with disk_image.held(image):
        print(f"{image}: clean, {disk_image.operate(image, 'fsck', image)}")
    return 0
