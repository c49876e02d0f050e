"""Remove the forbidden sequences that an x86-64 program or library holds by accident, as
ChCore's loader does. A clean file is copied as it is.

The status is 0 if the output is clean, 1 if a sequence has to stay (each is listed with the
reason), and 2 if the input could not be read or the output written.
"""

from __future__ import annotations

from pathlib import Path

from ..base import files
from ..base.arguments import Parser, output_file
from ..base.errors import ToolError, say
from ..binaries import rewriter


def main(argv: list[str]) -> int:
    parser = Parser("rewrite", __doc__, "server -o server.clean")
    parser.add_argument("input", type=Path, metavar="IN")
    parser.add_argument("-o", "--output", type=output_file, required=True, metavar="OUT")
    parser.add_argument(
        "--partial", action="store_true", help="write OUT even if some sequences have to stay"
    )
    options = parser.parse_args(argv)

    rewriter.build()
    with files.replacing(options.output) as draft:
        sites = rewriter.rewrite(options.input, draft)
        left = [site for site in sites if not site.removed]
        for site in left:
            say(f"{site} has to stay: {site.reason}")
        if left and not options.partial:
            raise ToolError(f"{options.output} was not written; --partial removes the others")
        draft.chmod(options.input.stat().st_mode & 0o777)
    for site in sites:
        if site.removed:
            print(f"{site} removed")
    if not sites:
        print(f"{options.input}: already clean")
    return 1 if left else 0
