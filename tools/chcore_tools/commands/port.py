"""Build a port if it is out of date, and print the folder that holds its files.

`run --with NAME` does this by itself. NAME is one of the ports that come with ChCore, or, with a
slash, the folder of your own.
"""

from __future__ import annotations

from ..base.arguments import Parser
from ..ports import build, recipe


def main(argv: list[str]) -> int:
    parser = Parser("port", __doc__, "redis", "--linux redis", "./my-port")
    parser.add_argument("name", metavar="NAME", help=", ".join(recipe.stock_names()))
    parser.add_argument("--linux", action="store_true", help="build static programs for Linux")
    options = parser.parse_args(argv)
    print(build.ensure(recipe.find(options.name), "linux" if options.linux else "chcore"))
    return 0
