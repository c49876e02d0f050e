"""Attach gdb to a machine started by `chcore run --gdb`, with the symbols of all that runs."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from ..base import arguments, paths
from ..base.errors import ToolError
from ..debugger import added
from ..emulator.machine import GDB_PORT, HOST_ADDRESS
from ..setup import packages


def main(argv: list[str]) -> int:
    parser = arguments.Parser(
        "gdb", __doc__, "", "--gdb-port 4000 -ex 'break tcp_input' -ex continue"
    )
    parser.usage = "chcore gdb [--gdb-port N] [GDB ARGUMENTS]"
    parser.add_argument(
        "--gdb-port", type=arguments.tcp_port, default=GDB_PORT, metavar="N", help="as for `run`"
    )
    options, rest = parser.parse_known_args(argv)
    if not paths.KERNEL.exists():
        raise ToolError("there is no kernel yet; start `make qemu-gdb` in another terminal first")
    packages.ensure(["debug"])
    attach = f"target remote {HOST_ADDRESS}:{options.gdb_port}"
    script = Path(added.__file__).with_name("in_gdb.py")
    os.environ["CHCORE_GDB_ADDED"] = str(added.note_for(options.gdb_port))
    os.environ["CHCORE_GDB_SYMBOLS"] = str(paths.BUILD / "symbols")
    moved = f"set substitute-path {shlex.quote(str(paths.BUILT_IN))} {shlex.quote(str(paths.ROOT))}"
    # A compile cache makes the names of sources relative to the build folder.
    sources = ["-d", str(paths.BUILD), *(["-iex", moved] if paths.IS_SDK else [])]
    gdb = packages.find("gdb")
    os.execv(gdb, [gdb, "-q", *sources, str(paths.KERNEL), "-ex", attach, "-x", str(script), *rest])
