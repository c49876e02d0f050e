"""Measure on this machine's CPU, in TSC cycles. The spread is the interquartile range.

gate          a round trip through the gates that the kernel generates, in a Linux process with
              real protection keys; it includes the caller's half in libc
throughput    the same on one CPU and on several at once, in cycles of elapsed time a call
instructions  a call, a WRPKRU, a CR3 write and a system call, each alone, under KVM
"""

from __future__ import annotations

import json

from ..base.arguments import Parser
from ..evaluation import host

_RATIOS = {"gate": f"x {host.FLOOR}", "throughput": "speed-up"}


def main(argv: list[str]) -> int:
    parser = Parser("bench", __doc__, "gate", "throughput --json")
    parser.add_argument(
        "name", choices=host.BENCHMARKS, metavar="NAME", help="the others run in the guest"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    options = parser.parse_args(argv)

    rows = host.BENCHMARKS[options.name]()
    if not options.json:
        header = (
            f"{'case':16}{rows[0]['unit']:>12}{'spread':>10}{_RATIOS.get(options.name, ''):>16}"
        )
        print(header.rstrip())
    for row in rows:
        if options.json:
            print(json.dumps({key: value for key, value in row.items() if key != "raw"}))
        else:
            ratio = f"{row['ratio']:16.2f}" if "ratio" in row else ""
            print(f"{row['case']:16}{row['median']:12.1f}{row['spread']:10.1f}{ratio}")
    return 0
