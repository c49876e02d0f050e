"""Build everything, then run pytest with the given arguments (by default, on two workers)."""

from __future__ import annotations

import os

from ..base import paths
from ..base.arguments import Parser
from ..base.errors import ToolError, say
from ..setup import bochs, builder, linux

_PACKAGES = ("run", "uefi", "bochs", "clients", "porting", "debug", "model", "git")


def main(argv: list[str]) -> int:
    parser = Parser("test", __doc__, "", "tests/tools -k timeout")
    parser.usage = "chcore test [PYTEST ARGUMENTS]"
    _, arguments = parser.parse_known_args(argv)
    python = builder.build(groups=_PACKAGES)["CHCORE_PYTHON"]
    bochs.ensure()  # now, rather than within some test's time limit
    try:
        linux.ensure()
    except ToolError as error:
        say(f"warning: the tests of nested KVM will fail: {error}")
    if not arguments:
        arguments = ["-n", "2", str(paths.ROOT / "tests")]
    os.environ["CHCORE_NO_BUILD"] = "1"
    os.execv(python, [str(python), "-m", "pytest", *arguments])
