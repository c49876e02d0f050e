"""What each plot shows. drawing.py draws them, in an environment that has matplotlib."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..base import process
from ..setup import python_env
from . import tables
from .result import Result, Row, estimate

Bar = dict[str, Any]
Panel = dict[str, Any]
Figure = dict[str, Any]

HEADLINE = "headline"
_REFERENCE = "reference"
_PAPER = "The paper's Xeon (reference)"
# Cycles, from the paper's Tables 1 and 3 and its section 6.1.
_PAPER_FIGURES = {
    "instructions": {"call": 24, "wrpkru": 28, "cr3-write": 226, "syscall-sysret": 150},
    "ipc": {"function call": 24, "UnderBridge": 109, "seL4, from ring 3": 1450},
    "chain": {
        **{f"UnderBridge, {n} more": cycles for n, cycles in enumerate((723, 856, 981))},
        **{f"seL4, {n} more": cycles for n, cycles in enumerate((1450, 2932, 4266))},
    },
}
_SEL4 = {"seL4 (no estimate)": 435}  # instructions


def _colour(row: Row) -> str:
    """By where the servers ran."""
    words = row["case"].split("-")
    for word in ("linux", "direct", "lifted", "kernel", "shared", "user"):
        if word in words:
            return word
    return "kernel" if row["bench"] in ("migrate", "throughput") or "gate" in words else "direct"


def _bar(row: Row, label: str | None = None) -> Bar:
    figures = {"value": row["median"], "spread": row["spread"], "estimate": estimate(row)}
    return {"label": label or row["case"], "colour": _colour(row), **figures}


def _references(values: Mapping[str, float]) -> list[Bar]:
    return [{"label": k, "colour": _REFERENCE, "value": v} for k, v in values.items()]


def _panel(title: str, unit: str, bars: Iterable[Bar]) -> Panel:
    return {"title": title, "unit": unit, "bars": list(bars)}


def _group(bench: str, case: str) -> tuple[str, str | None]:
    """The panel that a case belongs in, and its label there. None leaves it to the table."""
    what, place = tables.split_case(case)
    if bench in ("ipc", "ipc-intel", "gate"):
        is_shown = not re.match("syscall|linux", case)
        return "Round trip to an empty handler", case if is_shown else None
    if bench in ("instructions", "chain", "migrate"):
        return "Measured here" if bench != "migrate" else "", case
    if bench == "throughput":
        return f"Elapsed time a call, {'host' if place == 'host' else 'guest'}", case
    return f"{what} bytes" if bench == "kv" else what, place


def _figure(result: Result, bench: str, title: str) -> Figure:
    groups = defaultdict(list)
    for row in tables.ordered(result, bench):
        panel, label = _group(bench, row["case"])
        if label:
            groups[panel, row["unit"]].append(_bar(row, label))
    panels = [_panel(name, unit, bars) for (name, unit), bars in groups.items()]
    if bench == "ipc" and panels and result.unit == "instructions":
        panels[0]["bars"] += _references(_SEL4)
    if bench in _PAPER_FIGURES:
        panels.append(_panel(_PAPER, "cycles", _references(_PAPER_FIGURES[bench])))
    return {"title": title, "panels": panels}


def _headline(result: Result) -> Figure:
    def bars(bench: str, labels: Mapping[str, str]) -> list[Bar]:
        found = ((result.find(bench, case), label) for case, label in labels.items())
        return [_bar(row, label) for row, label in found if row]

    def against_linux(bench: str, what: str) -> list[Bar]:
        places = {"kernel": "in domains", "user": "in ring 3", "linux": "Linux"}
        places |= {"linux-tmpfs": "Linux, tmpfs", "linux-ext4": "Linux, ext4"}
        return bars(bench, {f"{what}-{place}": label for place, label in places.items()})

    ipc = bars("ipc", {"kernel-kernel": "in domains", "user-user": "in ring 3"})
    if ipc and result.unit == "instructions":
        ipc += _references(_SEL4)
    panels = {
        "IPC round trip": ipc,
        "HTTP request, keep-alive": against_linux("http", "keepalive"),
        "SQLite insert": against_linux("sqlite", "insert"),
    }
    return {
        "title": "The cost of one operation, by where ChCore's servers run",
        "panels": [_panel(title, result.unit, found) for title, found in panels.items() if found],
    }


def plan(result: Result, suffix: str = "") -> dict[str, Figure]:
    """By the stem of the files that they will be in."""
    found = {HEADLINE: _headline(result)}
    for bench, title in tables.benchmarks(result).items():
        found[bench] = _figure(result, bench, title)
    return {
        stem(name, suffix): {**figure, "title": ", ".join(filter(None, [figure["title"], suffix]))}
        for name, figure in found.items()
        if figure["panels"]
    }


def stem(name: str, suffix: str = "") -> str:
    return re.sub(r"\W+", "-", f"{name} {suffix}".strip())


def draw(figures: Mapping[str, Figure], folder: Path, formats: Sequence[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    python = python_env.ensure("plots") / "python"
    script = Path(__file__).with_name("drawing.py")
    process.output([python, "-I", script, folder, *formats], json.dumps(figures))
