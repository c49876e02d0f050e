"""List the sequences in x86-64 ELF files that a domain may not have, at every byte offset of
their executable pages: WRPKRU, MOV to CR3, INVLPG, INVPCID, INVLPGB and VMFUNC.

The status is 0 if there are none, 1 if there are any, and 2 if a file could not be read.
"""

from __future__ import annotations

import json
from pathlib import Path

from ..base.arguments import Parser
from ..base.errors import ToolError, say
from ..binaries import rewriter

_FIELDS = ("file", "address", "sequence", "symbol")


def main(argv: list[str]) -> int:
    parser = Parser("scan", __doc__, "build/programs/httpd", "--json /usr/bin/gdb")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    options = parser.parse_args(argv)

    rewriter.build()
    status = 0
    for file in options.files:
        try:
            sites = rewriter.scan(file)
        except ToolError as error:
            say(str(error))
            status = error.status
            continue
        for site in sites:
            print(json.dumps({f: getattr(site, f) for f in _FIELDS}) if options.json else site)
            status = max(status, 1)
    return status
