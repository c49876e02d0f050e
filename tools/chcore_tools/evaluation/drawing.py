"""Draws what figures.py describes. Run as `drawing.py FOLDER FORMAT... < JSON`.

A figure is a table of bars, each with its number, so it needs no axes. Positions are in inches
from the top left corner.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

# Told apart by readers who are colour-blind, too.
_COLOURS = {
    "user": "#e69f00",
    "vmfunc": "#d55e00",
    "kernel": "#0072b2",
    "shared": "#56b4e9",
    "lifted": "#009e73",
    "linux": "#cc79a7",
}
_OTHER = "#8a8a8a"
_INK = "#333333"
_RULE = "#cccccc"
_WIDTH = 11.5
_MARGIN = 0.15
_LINE = 0.25  # the height of a bar's row
_HEAD = 0.5  # the height above a panel's bars
_BARS_AT, _BAR_ROOM = 2.7, 2.5
_EVENTS_AT, _EVENT_STEP, _EVENT_ROOM = 6.2, 1.3, 0.75
_DWARFING = 6  # a bar this many times the next is drawn broken, so that the others can be read
_STYLE = {
    "font.size": 11.5,
    "text.color": _INK,
    "svg.hashsalt": "chcore",  # so that the same figures give the same file
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}


def _number(value: float, whole_from: int) -> str:
    return f"{value:,.0f}" if value >= whole_from else f"{value:.1f}".removesuffix(".0")


def _draw_bar(axes: Any, x: float, y: float, length: float, colour: str) -> None:
    axes.barh(y, length, 0.72 * _LINE, left=x, color=_COLOURS.get(colour, _OTHER), linewidth=0)


def _draw_count(axes: Any, x: float, y: float, count: float, most: float, colour: str) -> None:
    label, length = _number(count, 10), count / most * _EVENT_ROOM
    if label == "0":
        axes.text(x, y, label, va="center_baseline", color=_OTHER)
    else:
        _draw_bar(axes, x, y, length, colour)
        axes.text(x + length + 0.06, y, label, va="center_baseline")


def _draw_cost(axes: Any, y: float, bar: dict[str, Any], full: float) -> None:
    scale = _BAR_ROOM / full
    length, half = min(bar["value"] * scale, _BAR_ROOM), bar["spread"] * scale / 2
    end = _BARS_AT + length
    has_whisker = bar["value"] <= full and half > _BAR_ROOM / 100
    _draw_bar(axes, _BARS_AT, y, length, bar["colour"])
    label_at = end + (half if has_whisker else 0) + 0.06
    axes.text(label_at, y, _number(bar["value"], 20), va="center_baseline")
    if bar["value"] > full:
        for x in (end - 0.25, end - 0.17):
            axes.plot([x - 0.04, x + 0.04], [y + _LINE / 2, y - _LINE / 2], color="white", lw=2.5)
    elif has_whisker:
        axes.plot([max(end - half, _BARS_AT), end + half], [y, y], color=_INK, lw=1)


def _draw_panel(axes: Any, top: float, panel: dict[str, Any]) -> None:
    bars = panel["bars"]
    values = sorted(bar["value"] for bar in bars)
    is_dwarfed = len(values) > 3 and values[-1] > _DWARFING * values[-2]
    full = 1.5 * values[-2] if is_dwarfed else values[-1]
    most = max((count for bar in bars for count in bar["events"].values()), default=0) or 1
    events = next((list(bar["events"]) for bar in bars if bar["events"]), [])
    columns = {event: _EVENTS_AT + index * _EVENT_STEP for index, event in enumerate(events)}

    heading = top + _HEAD - 0.14
    axes.plot([_MARGIN, _WIDTH - _MARGIN], [heading + 0.09] * 2, color=_RULE, lw=0.8)
    axes.text(_MARGIN, heading, panel["title"], weight="bold")
    axes.text(_EVENTS_AT - 0.3, heading, panel["unit"], style="italic", ha="right")
    for event, x in columns.items():
        axes.text(x, heading, event, style="italic")
    for index, bar in enumerate(bars):
        y = top + _HEAD + (index + 0.5) * _LINE
        axes.text(_BARS_AT - 0.1, y, bar["label"], va="center_baseline", ha="right")
        _draw_cost(axes, y, bar, full)
        for event, count in bar["events"].items():
            _draw_count(axes, columns[event], y, count, most, bar["colour"])


def _draw(description: dict[str, Any]) -> Figure:
    heights = [_HEAD + _LINE * len(panel["bars"]) for panel in description["panels"]]
    top = 0.45
    height = top + sum(heights) + _MARGIN
    figure = Figure(figsize=(_WIDTH, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(height, 0))
    axes.set_axis_off()
    axes.text(_MARGIN, top - 0.08, description["title"], size=15, weight="bold")
    for panel, its_height in zip(description["panels"], heights):
        _draw_panel(axes, top, panel)
        top += its_height
    return figure


def main(folder: str, *formats: str) -> None:
    matplotlib.rcParams.update(_STYLE)
    for name, description in json.load(sys.stdin).items():
        figure = _draw(description)
        for kind in formats:
            undated = {"Date": None} if kind == "svg" else None
            figure.savefig(Path(folder, f"{name}.{kind}"), dpi=120, metadata=undated)


if __name__ == "__main__":
    main(*sys.argv[1:])
