"""List the sequences in x86-64 ELF files that placement `kernel` or `shared` forbids.

They are WRPKRU, MOV to CR3, INVLPG, INVPCID, INVLPGB, VMFUNC, XSETBV and WRGSBASE, at any byte
offset of an executable page.

The status is 0 if there are none, 1 if there are any, and 2 if a file could not be read.

With --uses it says instead what each program's code uses of the CPU, to which its gates are fitted.
"""

from __future__ import annotations

import json
from pathlib import Path

from ..base.arguments import Parser
from ..base.errors import ToolError, say
from ..binaries import rewriter, uses

_FIELDS = ("file", "address", "sequence", "symbol")


def _show_sites(file: Path, as_json: bool) -> int:
    sites = rewriter.scan(file)
    for site in sites:
        print(json.dumps({f: getattr(site, f) for f in _FIELDS}) if as_json else site)
    return 1 if sites else 0


def _show_uses(file: Path, as_json: bool) -> int:
    bits, words = uses.find(file)
    row = {"file": str(file), "uses": words, "uses_bits": bits}
    print(json.dumps(row) if as_json else f"{file}: {words}")
    return 0


def main(argv: list[str]) -> int:
    parser = Parser("scan", __doc__, "build/programs/httpd", "--json /usr/bin/gdb")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    parser.add_argument("--uses", action="store_true", help="say what the code uses instead")
    options = parser.parse_args(argv)

    (uses if options.uses else rewriter).build()
    status = 0
    for file in options.files:
        try:
            status = max(status, (_show_uses if options.uses else _show_sites)(file, options.json))
        except ToolError as error:
            say(str(error))
            status = error.status
    return status
