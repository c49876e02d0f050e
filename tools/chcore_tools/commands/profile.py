"""Run commands in ChCore, and print where the instructions went, by process and function.

The emulator counts every block of code that runs, in the kernel and the gates too, so the figures
are exact. Booting is left out. If a program marks regions with <chcore/profile.h>, as `bench` does
around each batch, only those count and the figures are per operation.

Any other option is `run`'s. With --icount, timers fire as often as they would at 1 GHz.
"""

from __future__ import annotations

import dataclasses
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..base import arguments, files, paths
from ..base.errors import ToolError, UsageError
from ..emulator import guest_files
from ..profiler import counts, places, views
from ..setup import builder
from . import run


def _programs(added: Sequence[str], memory: int, folder: Path) -> list[places.Image]:
    """The user's own programs come first, since they may replace stock ones."""
    images: list[places.Image] = []
    for guest, file in guest_files.collect(added, memory).files.items():
        copy = folder / str(len(images))
        copy.write_bytes(file.data)
        if file.data.startswith(b"\x7fELF"):
            images.append(places.Image(Path(guest).name, copy))
    stock = sorted(path for path in (paths.BUILD / "symbols").iterdir() if path.exists())
    return images + [places.Image(path.name, path) for path in stock]


def main(argv: list[str]) -> int:
    parser = arguments.Parser(
        "profile",
        __doc__,
        "--icount -c 'bench http keepalive-kernel' --annotate tcp_input",
        "-c 'httpload -n 1000' --folded http.folded",
    )
    add = parser.add_argument
    add("-c", dest="commands", metavar="COMMANDS", required=True, help="shell commands to run")
    add("--top", type=arguments.count, default=12, metavar="N", help="functions a process (12)")
    add(
        "--folded",
        type=arguments.output_file,
        metavar="FILE",
        help="write stacks, for a flame graph",
    )
    add("--annotate", action="append", default=[], metavar="FUNCTION", help="list its instructions")
    options, rest = parser.parse_known_args(argv)
    boot = run.parser().parse_args(["--accel", "tcg", *rest, "-c", ""])
    if boot.accel != "tcg":
        raise UsageError("the profiler is part of QEMU's emulator: it needs --accel tcg")
    boot.commands = options.commands

    builder.build([counts.TARGET])
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "counts")
        machine = dataclasses.replace(run.machine_for(boot), plugin=counts.plugin_option(output))
        status = run.boot(boot, machine)
        counted = counts.read(output)
        if not counted.total().instructions:
            raise ToolError("the shell never started, so there is nothing to profile")
        programs = _programs(boot.add, boot.memory, Path(folder))
        kernel = places.Image(places.KERNEL, boot.kernel or paths.KERNEL)
        found = places.locate(counted.blocks, kernel, programs)
        stacks = views.fold(counted, found)
        if options.folded:
            files.update(options.folded, views.folded_lines(stacks))
        print("", *views.table(counted, stacks, options.top), sep="\n")
        for function in options.annotate:
            print(*views.annotate(counted, found, function), sep="\n")
    return status
