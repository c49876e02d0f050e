"""Run the gates that the kernel generates on this machine's CPU, in a Linux process with real
protection keys, and print what a round trip costs in time-stamp counter cycles.

The spread is the interquartile range. `gate` and `gate-lean` include the caller's half in libc.
"""

from __future__ import annotations

import json
import statistics
from collections import defaultdict
from typing import NamedTuple

from .. import builder, paths, process
from ..arguments import Parser

_FLOOR = "wrpkru-pair"


class _Row(NamedTuple):
    median: float
    spread: float


def _measure() -> dict[str, _Row]:
    samples = defaultdict(list)
    for line in process.output([paths.HOST_TOOLS / "gate-bench"]).splitlines():
        case, cycles = line.split()
        samples[case].append(float(cycles))
    quartiles = {case: statistics.quantiles(values, n=4) for case, values in samples.items()}
    return {case: _Row(middle, high - low) for case, (low, middle, high) in quartiles.items()}


def main(argv: list[str]) -> int:
    parser = Parser("bench", __doc__, "gate", "gate --json")
    parser.add_argument("name", choices=["gate"], help="the other benchmarks run in the guest")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    options = parser.parse_args(argv)

    builder.build(["gate-bench"])
    rows = _measure()
    if not options.json:
        print(f"{'case':14}{'cycles':>10}{'spread':>10}{'x ' + _FLOOR:>16}")
    for case, row in rows.items():
        ratio = row.median / rows[_FLOOR].median
        if options.json:
            figures = {"median": round(row.median, 1), "spread": round(row.spread, 1)}
            line = {"bench": options.name, "case": case, **figures, "unit": "cycles"}
            print(json.dumps({**line, "ratio": round(ratio, 3)}))
        else:
            print(f"{case:14}{row.median:10.1f}{row.spread:10.1f}{ratio:16.2f}")
    return 0
