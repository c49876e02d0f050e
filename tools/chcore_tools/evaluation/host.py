"""The benchmarks that need no ChCore: they run on this machine's CPU, as directly as they can."""

from __future__ import annotations

import statistics
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable

from ..base import paths, process
from ..base.errors import ToolError, say
from ..emulator import kvm, tcg
from ..setup import builder, packages
from .result import Row

FLOOR = "wrpkru-pair"
_EMULATOR_SECONDS = 120
# Now and then a gate is about 13 cycles slower for the whole life of one process.
_GATE_PROCESSES = 9


def _rows(bench: str, unit: str, samples: Iterable[tuple[str, float]]) -> list[Row]:
    cases = defaultdict(list)
    for case, value in samples:
        cases[case].append(round(value, 3))
    rows = []
    for case, raw in cases.items():
        low, median, high = statistics.quantiles(raw, n=4)
        figures = {"median": round(median, 2), "spread": round(high - low, 2)}
        rows.append({"bench": bench, "case": case, **figures, "unit": unit, "raw": raw})
    return rows


def _samples(program: str, runs: int = 1) -> list[tuple[str, float]]:
    builder.build([program])
    lines = "".join(process.output([paths.HOST_TOOLS / program]) for _ in range(runs)).splitlines()
    return [(case, float(cycles)) for case, cycles in map(str.split, lines)]


def _with_ratio(rows: list[Row], ratio: Callable[[float], float]) -> list[Row]:
    return [{**row, "ratio": round(ratio(row["median"]), 3)} for row in rows]


def gate() -> list[Row]:
    rows = _rows("gate", "cycles", _samples("gate-bench", _GATE_PROCESSES))
    floor = next(row["median"] for row in rows if row["case"] == FLOOR)
    return _with_ratio(rows, lambda median: median / floor)


def throughput() -> list[Row]:
    samples = [(f"{cpus}-host", cycles) for cpus, cycles in _samples("throughput-bench")]
    rows = _rows("throughput", "cycles", samples)
    return _with_ratio(rows, lambda median: rows[0]["median"] / median)


def instructions() -> list[Row]:
    """A KVM that is unfit for ChCore may be emulating ring 0 itself, so its cycles are no use."""
    builder.build(["instruction-bench"], ["run"])
    obstacle = kvm.shortcoming()
    is_real = not obstacle
    if obstacle:
        say(f"these instructions are counted and not timed, since {obstacle}")
    cpu = ["kvm", "-cpu", "host"] if is_real else ["tcg", "-cpu", "max", *tcg.ICOUNT]
    command = [
        "timeout",
        str(_EMULATOR_SECONDS),
        packages.find("qemu-system-x86_64"),
        "-accel",
        *cpu,
    ]
    command += ["-nodefaults", "-no-user-config", "-no-reboot", "-display", "none"]
    command += ["-kernel", str(paths.HOST_TOOLS / "instruction-bench")]
    with tempfile.NamedTemporaryFile("r") as console:
        process.output([*command, "-debugcon", f"file:{console.name}"])
        lines = [line.split() for line in console]
    samples = [(case, int(ticks) / int(repetitions)) for case, ticks, repetitions in lines]
    if not samples or samples[-1][0] != "syscall-sysret":
        raise ToolError("the kernel that times instructions stopped early")
    return _rows("instructions", "cycles" if is_real else "instructions", samples)


BENCHMARKS = {"gate": gate, "throughput": throughput, "instructions": instructions}
