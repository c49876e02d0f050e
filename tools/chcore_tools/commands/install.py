"""Build, then install the SDK: PREFIX/lib/chcore, and links to it in PREFIX/bin and PREFIX/share.

It does not need the checkout afterwards, and PREFIX may be moved. An older SDK there is replaced.
"""

from __future__ import annotations

import os
from pathlib import Path

from ..base.arguments import Parser
from ..base.errors import say
from ..sdk import prefix
from ..setup import builder


def main(argv: list[str]) -> int:
    parser = Parser("install", __doc__, "~/.local")
    parser.add_argument("prefix", metavar="PREFIX")
    given = parser.parse_args(argv).prefix
    if not given:
        parser.error("PREFIX is empty")
    folder = Path(os.path.realpath(os.path.expanduser(given)))
    prefix.check(folder)
    prefix.install(folder, builder.build())
    on_path = folder / "bin" in (Path(os.path.realpath(path)) for path in os.get_exec_path())
    say(f"installed {folder}/bin/chcore" + ("" if on_path else "; add its folder to your PATH"))
    return 0
