"""Run commands in ChCore, and record its calls, migrations and faults in a file for Perfetto.

Any other option is `run`'s. The trace is written even if the run panics or times out.
"""

from __future__ import annotations

import dataclasses
import json
import tempfile
from collections import Counter
from pathlib import Path

from ..base import arguments, files
from ..base.errors import UsageError, say
from ..debugger import recording, timeline
from . import run


def main(argv: list[str]) -> int:
    parser = arguments.Parser("trace", __doc__, "-c 'httpload -n 20 --migrate-every 5' -o t.json")
    add = parser.add_argument
    add("-c", dest="commands", metavar="COMMANDS", required=True, help="shell commands to run")
    add(
        "-o",
        dest="output",
        type=arguments.output_file,
        default="trace.json",
        help="default: trace.json",
    )
    options, rest = parser.parse_known_args(argv)
    boot = run.parser().parse_args([*rest, "--boot-option", "trace=on"])
    boot.commands = options.commands
    if boot.accel not in ("auto", "kvm", "tcg"):
        raise UsageError(f"trace does not work with --accel {boot.accel}; use --accel tcg")

    with tempfile.TemporaryDirectory() as folder:
        memory = Path(folder, "memory")
        status = run.boot(boot, dataclasses.replace(run.machine_for(boot), memory_file=memory))
        events, dropped = recording.read(memory)
    records = timeline.build(events)
    files.update(options.output, json.dumps({"displayTimeUnit": "ns", "traceEvents": records}))
    count = Counter(record.get("cat") for record in records)
    say(
        f"wrote {options.output}: {count['call']} calls, {count['migration']} migrations "
        f"and {count['fault']} faults; open it in Perfetto"
    )
    if dropped:
        say(f"the trace was full, and the last {dropped} events are missing; trace a shorter run")
    return status
