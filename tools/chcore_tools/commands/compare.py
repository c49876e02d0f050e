"""Build C files for ChCore and for Linux, run commands on both, and print what they cost.

Each file that has a main becomes a program of the file's name, and the other files are linked in.
The commands run once in each placement and once on Linux, each time in a fresh machine. The
emulator counts the instructions of the whole machine, and waiting costs none. If a program marks
regions with <chcore/profile.h>, only those count, and the figures are per operation.

The table goes to standard output, and what the commands print to standard error. The first run
that fails ends the comparison, with its status.
"""

from __future__ import annotations

import argparse
import codecs
import json
import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..base import arguments
from ..base.errors import ToolError, UsageError, say
from ..comparison import figures, programs, runs
from ..emulator import guest_files
from ..evaluation import linux_peer
from ..ports import build, recipe
from ..profiler import counts
from ..setup import builder, linux

_MEMORY = linux_peer.MEMORY_MIB * arguments.MIB

Runner = Callable[[Path], runs.Outcome]


def _cases(text: str) -> list[str]:
    for name in (names := [name.strip() for name in text.split(",")]):
        if name not in figures.CASES:
            raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(figures.CASES)}")
    return list(dict.fromkeys(names))


def _options(argv: list[str]) -> argparse.Namespace:
    parser = arguments.Parser(
        "compare",
        __doc__,
        "server.c client.c -c 'server & sleep 1; client'",
        "--with redis -c 'redis-server & sleep 1; redis-benchmark -q -n 1000 -t get'",
    )
    add, many = parser.add_argument, partial(parser.add_argument, action="append", default=[])
    add("files", nargs="*", metavar="FILE.c", help="compiled with -O2")
    add("-c", dest="commands", metavar="COMMANDS", required=True, help="shell commands to run")
    many("-D", dest="macros", metavar="NAME[=VALUE]", help="as for gcc (repeatable)")
    many("-I", dest="folders", metavar="FOLDER", help="as for gcc (repeatable)")
    many("--with", dest="ported", metavar="NAME", help="as for `run`, on both systems")
    many("--add", metavar="HOSTFILE:GUESTPATH", help="as for `run`, on both systems")
    add("--only", type=_cases, metavar="CASE,...", help=f"some of: {', '.join(figures.CASES)}")
    add("--timeout", type=arguments.seconds, default=120, metavar="SECONDS", help="a run (120)")
    add("--json", action="store_true", help="print an object for each case")
    options = parser.parse_intermixed_args(argv)
    if not options.commands.strip():
        raise UsageError("-c needs the commands to run")
    if not all(options.macros + options.folders):
        raise UsageError("-D and -I need a value")
    guest_files.collect(options.add, _MEMORY)
    options.files = programs.sources(options.files)
    return options


def _runners(options: argparse.Namespace, job: runs.Job, work: Path) -> dict[str, Runner]:
    """Builds everything. The user's files come before the ports, since their errors show sooner."""
    cases = options.only or figures.CASES
    ports = recipe.find_each(options.ported)
    flags = [*(f"-D{text}" for text in options.macros), *(f"-I{path}" for path in options.folders)]

    builder.build(["image", "sysroot", counts.TARGET], ["run", "compile", "ports"])
    os.environ["CHCORE_NO_BUILD"] = "1"
    systems = dict.fromkeys("linux" if case == "linux" else "chcore" for case in cases)
    built = {
        system: programs.build(options.files, flags, system, work / system) for system in systems
    }
    keepers = {
        system: programs.build(runs.OWN_SOURCES[system], [], system, work / f"{system}-own")
        for system in systems
    }
    added = {
        system: [
            *(f"{build.ensure(port, system)}:/" for port in ports),
            *options.add,
            f"{folder}:{runs.FOLDER}",
            f"{keepers[system]}:{runs.OWN_FOLDER}",
        ]
        for system, folder in built.items()
    }

    runners: dict[str, Runner] = {}
    for case in cases:
        if case == "linux":
            linux.ensure()
            given = guest_files.collect(added["linux"], _MEMORY)
            runners[case] = partial(job.on_linux, given)
        else:
            own = sorted(built["chcore"].iterdir())
            names = [path.name for path in own] + [name for port in ports for name in port.programs]
            servers = [path.name for path in own if programs.is_server(path)]
            runners[case] = partial(job.on_chcore, case, added["chcore"], names, servers)
    return runners


def _show(output: bytes) -> None:
    sys.stderr.buffer.write(output if output.endswith(b"\n") or not output else output + b"\n")
    sys.stderr.flush()


def _measure(
    job: runs.Job, runners: dict[str, Runner], work: Path, costs: list[figures.Cost]
) -> None:
    shown = None
    for number, (case, runner) in enumerate(runners.items(), 1):
        say(f"[{number}/{len(runners)}] {case}")
        folder = work / f"run-{case}"
        folder.mkdir()
        outcome = runner(folder)
        if outcome.output != shown or outcome.status:
            if shown is not None and not outcome.status:
                say("this time the commands printed something else:")
            _show(shown := outcome.output)
        if outcome.status:
            raise ToolError(f"{case}: {job.failure(outcome)}", outcome.status)
        cost = figures.cost(case, counts.read(folder / runs.COUNTS).regions)
        figures.check_alike(costs[0] if costs else cost, cost)
        costs.append(cost)


def main(argv: list[str]) -> int:
    options = _options(argv)
    # ChCore's shell does this for itself, and Linux's does not.
    commands = os.fsencode(options.commands).removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    job = runs.Job(commands + b"\n", options.timeout)
    costs: list[figures.Cost] = []
    try:
        with tempfile.TemporaryDirectory() as work:
            _measure(job, _runners(options, job, Path(work)), Path(work), costs)
    finally:
        if options.json:
            for cost in costs:
                print(json.dumps(cost._asdict()), flush=True)
        elif costs:
            print(figures.table(costs), flush=True)
    return 0
