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
from . import designs, tables
from .result import Result, Row

Bar = dict[str, Any]
Panel = dict[str, Any]
Figure = dict[str, Any]

HEADLINE = "headline"
MEMORY_DOMAINS = "domains"
_DOMAIN_COLOURS = {"With VMFUNC": "vmfunc", "Without VMFUNC": "user", "Key eviction": "direct"}


def _bar(row: Row, label: str, colour: str) -> Bar:
    counted = "cr3_writes" in row  # Linux reports no VMFUNCs, and runs none
    events = {title: row.get(key, 0) for key, title in tables.EVENTS.items() if counted}
    figures = {"value": row["median"], "spread": row["spread"], "events": events}
    return {"label": label, "colour": colour, **figures}


def _panel(title: str, unit: str, bars: Iterable[Bar]) -> Panel:
    return {"title": title, "unit": unit, "bars": list(bars)}


def _work_panel(result: Result, work: designs.Work, shown: Sequence[designs.Design]) -> Panel:
    bars = []
    for design in shown:
        if row := work.row(result, design):
            _, _, how = row["case"].partition("linux-")
            colour = "vmfunc" if design == designs.SKYBRIDGE else design.place
            bars.append(_bar(row, ", ".join(filter(None, [design.title, how])), colour))
    return _panel(work.title, result.unit, bars)


def _domain_panel(result: Result, work: designs.DomainWork) -> Panel:
    rows = {way: result.find(*case) for way, case in work.cases().items() if case}
    alike = {way: row for way, row in rows.items() if row and row["unit"] == result.unit}
    bars = (_bar(row, way, _DOMAIN_COLOURS[way]) for way, row in alike.items())
    return _panel(work.title, result.unit, bars)


def _case_panels(result: Result, bench: str) -> list[Panel]:
    """For a benchmark that compares no designs: a bar for each case, and a panel for each unit."""
    groups = defaultdict(list)
    for row in tables.ordered(result, bench):
        colour = tables.split_case(row["case"])[1]
        groups[row["unit"]].append(_bar(row, row["case"], colour))
    return [_panel("", unit, bars) for unit, bars in groups.items()]


def _panels(result: Result, bench: str) -> list[Panel]:
    if bench == MEMORY_DOMAINS:
        return [_domain_panel(result, work) for work in designs.DOMAIN_WORKS if work.by_eviction]
    works = [work for work in designs.WORKS if work.bench == bench]
    return [_work_panel(result, work, designs.ALL) for work in works] or _case_panels(result, bench)


def plan(result: Result, suffix: str = "") -> dict[str, Figure]:
    """By the stem of the files that they will be in. A twin on Intel is in its benchmark's plot."""
    headline = [_work_panel(result, work, designs.HEADLINE) for work in designs.HEADLINE_WORKS]
    found = {HEADLINE: ("What one operation costs, as measured; shorter is better", headline)}
    for bench, title in tables.benchmarks(result).items():
        if bench not in tables.TWINS:
            found[bench] = (title, _panels(result, bench))
    return {
        stem(name, suffix): {"title": ", ".join(filter(None, [title, suffix])), "panels": filled}
        for name, (title, panels) in found.items()
        if (filled := [panel for panel in panels if panel["bars"]])
    }


def stem(name: str, suffix: str = "") -> str:
    return re.sub(r"\W+", "-", f"{name} {suffix}".strip())


def draw(figures: Mapping[str, Figure], folder: Path, formats: Sequence[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    python = python_env.ensure("plots") / "python"
    script = Path(__file__).with_name("drawing.py")
    process.output([python, "-I", script, folder, *formats], json.dumps(figures))
