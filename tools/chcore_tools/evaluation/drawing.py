"""Draws what figures.py describes. Run as `drawing.py FOLDER FORMAT... < JSON`."""

from __future__ import annotations

import json
import math
import sys
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, MaxNLocator

# Told apart by readers who are colour-blind, too.
_COLOURS = {
    "shared": "#56b4e9",
    "user": "#e69f00",
    "kernel": "#0072b2",
    "lifted": "#009e73",
    "direct": "#8a8a8a",
    "linux": "#cc79a7",
    "reference": "#ffffff",
}
_INK = "#333333"
_PALE = 0.3
_WIDTH = 13.0  # inches, which suits a wide slide
_STYLE = {
    "font.size": 13,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.hashsalt": "chcore",  # so that the same figures give the same file
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}".removesuffix(".0")


def _is_priced(bar: dict[str, Any]) -> bool:
    return bool(bar.get("estimate") and bar["estimate"] > bar["value"])


def _draw_panel(axes: Any, panel: dict[str, Any], room: float, slots: int) -> None:
    bars = panel["bars"]
    ends = [max(bar["value"] + bar.get("spread", 0) / 2, bar.get("estimate") or 0) for bar in bars]
    for y, (bar, end) in enumerate(zip(bars, ends)):
        colour, label = _COLOURS[bar["colour"]], _number(bar["value"])
        look = {"hatch": "//", "edgecolor": _INK} if bar["colour"] == "reference" else {}
        if _is_priced(bar):
            axes.barh(y, bar["estimate"], 0.7, color=colour, alpha=_PALE, linewidth=0)
            label += f" ({_number(bar['estimate'])})"
        axes.barh(y, bar["value"], 0.7, color=colour, **look)
        if bar.get("spread", 0) > max(ends) / 100:
            axes.errorbar(bar["value"], y, xerr=bar["spread"] / 2, color=_INK, capsize=3)
        axes.annotate(label, (end, y), (4, 0), textcoords="offset points", va="center", size=11)
    axes.set_yticks(range(len(bars)), [bar["label"] for bar in bars])
    axes.tick_params(axis="y", length=0)
    axes.set(xlim=(0, max(ends) * room), ylim=(slots - 0.4, -0.6), xlabel=panel["unit"])
    axes.xaxis.set_major_locator(MaxNLocator(3))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_title(panel["title"], loc="left", size=14)


def _legend(bars: list[dict[str, Any]]) -> list[Patch]:
    keys = [Patch(color=_INK, label="median, measured; shorter is better")]
    if any(map(_is_priced, bars)):
        keys.append(Patch(color=_INK, alpha=_PALE, linewidth=0, label="(estimated cycles)"))
    if any(bar["colour"] == "reference" for bar in bars):
        keys.append(
            Patch(facecolor="white", edgecolor=_INK, hatch="//", label="reference, not run here")
        )
    return keys


def _draw(description: dict[str, Any]) -> Figure:
    panels = description["panels"]
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    slots = max(len(panel["bars"]) for panel in panels)
    height = 1.0 + rows * (1.2 + 0.4 * slots)
    figure = Figure(figsize=(_WIDTH, height), layout="constrained")
    for index, panel in enumerate(panels):
        room_for_labels = (1.25, 1.4, 1.9)[columns - 1]
        _draw_panel(figure.add_subplot(rows, columns, index + 1), panel, room_for_labels, slots)
    figure.suptitle(description["title"], size=17, weight="bold")
    keys = _legend([bar for panel in panels for bar in panel["bars"]])
    figure.legend(handles=keys, loc="outside lower center", ncols=3, frameon=False, fontsize=12)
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
