"""Set up whatever is missing, then build the boot image, the tests and the host tools."""

from __future__ import annotations

from ..base.arguments import Parser
from ..setup import builder


def main(argv: list[str]) -> int:
    parser = Parser("build", __doc__, "", "kernel httpd")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="build only these targets")
    builder.build(parser.parse_args(argv).targets)
    return 0
