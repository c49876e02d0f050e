"""Build, then pack the SDK as a tarball. It unpacks to chcore-sdk/, which works wherever it is."""

from __future__ import annotations

import tarfile
import tempfile
from pathlib import Path

from ..base import files, paths
from ..base.arguments import Parser, output_file
from ..sdk import prefix
from ..setup import builder

_NAME = "chcore-sdk"
_COMPRESSION = 3  # higher levels take several times as long, to save a tenth


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = "root"
    return member


def main(argv: list[str]) -> int:
    parser = Parser("package", __doc__, "", "-o /tmp/sdk.tar.gz")
    parser.add_argument("-o", "--output", type=output_file, help=f"default: build/{_NAME}.tar.gz")
    output = parser.parse_args(argv).output or paths.BUILD / f"{_NAME}.tar.gz"

    found = builder.build()
    with tempfile.TemporaryDirectory() as work, files.replacing(output) as draft:
        prefix.install(Path(work, _NAME), found)
        with tarfile.open(draft, "w:gz", compresslevel=_COMPRESSION) as archive:
            archive.add(Path(work, _NAME), _NAME, filter=_without_owner)
    print(output)
    return 0
