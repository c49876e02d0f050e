"""The report: as text, and as one HTML file that needs no other, with its plots for slides."""

from __future__ import annotations

import base64
import html
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from ..base import files
from . import figures, summary, tables
from .result import Result

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ddd }
img { width: 100% }
table { border-collapse: collapse; font-size: 14px; margin: 1rem 0 }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #e5e5e5; text-align: left }
.number { text-align: right; font-variant-numeric: tabular-nums }
.met { color: #00714f; font-weight: bold }
.missed, .failure { color: #b3261e; font-weight: bold }
"""
_PLACES = """`user`: everything in ring 3, which is the kernel's path, or with VMFUNC SkyBridge.
`kernel`: servers in ring-0 domains, which is UnderBridge. `lifted`: applications in domains too.
`shared`: servers in one space in ring 3, each with a key, which with VMFUNC is HyBridge.
`direct`: as `kernel`, with plain calls and no isolation. Figures are medians for
one operation, after a warm-up; the spread, and a whisker's length, is the interquartile range."""


def _filled(result: Result) -> list[summary.Section]:
    return [section for section in summary.sections(result).values() if section.table.rows]


def text(result: Result) -> str:
    """The summary comes last, where a terminal leaves it in view."""
    views = {"": result, **{f", {variant}": result.under(variant) for variant in result.variants()}}
    parts = [
        f"{title}{suffix}\n{tables.text(tables.measurements(view, bench))}"
        for suffix, view in views.items()
        for bench, title in tables.benchmarks(view).items()
    ]
    for title, table, notes in _filled(result):
        parts.append(
            "\n".join([title, tables.text(table), *(textwrap.fill(n, 100) for n in notes)])
        )
    return "\n\n".join(parts) + "\n"


def _markup(text: str) -> str:
    return re.sub(r"`([^`]*)`", r"<code>\1</code>", html.escape(text))


def _table(table: tables.Table) -> str:
    def cell(tag: str, index: int, text: str) -> str:
        kind = "number" if index in table.numeric else text if text in ("met", "missed") else ""
        return f"<{tag}{f' class={kind}' if kind else ''}>{_markup(text)}</{tag}>"

    rows = [("th", table.header), *(("td", row) for row in table.rows)]
    lines = ("".join(cell(tag, *item) for item in enumerate(row)) for tag, row in rows)
    return "<table>" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>"


def _embedded(path: Path, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


def _body(result: Result, folder: Path, drawn: dict[str, figures.Figure]) -> Iterator[str]:
    def plot(name: str, variant: str = "") -> str:
        stem = figures.stem(name, variant)
        if stem not in drawn:
            return ""
        source = _embedded(folder / "plots" / f"{stem}.svg", "image/svg+xml")
        return f'<img alt="{html.escape(drawn[stem]["title"])}" src="{source}">'

    yield "<h1>ChCore: evaluation</h1>"
    yield from (f"<p class=failure>Failed: {_markup(text)}</p>" for text in result.failures)
    yield f"<p>{_markup(_PLACES)}</p>"
    yield plot(figures.HEADLINE)
    for title, table, notes in _filled(result):
        yield f"<h2>{_markup(title)}</h2>" + _table(table)
        yield from (f"<p>{_markup(note)}</p>" for note in notes)
    for bench, title in tables.benchmarks(result).items():
        yield (
            f"<h2>{_markup(title)}</h2>" + plot(bench) + _table(tables.measurements(result, bench))
        )
        for variant in result.variants():
            view = result.under(variant)
            if view.of(bench) != result.of(bench):
                yield f"<h3>With {_markup(variant)}</h3>" + plot(bench, variant)
                yield _table(tables.measurements(view, bench))
    yield "<h2>Conditions</h2>" + _table(tables.provenance(result))
    yield from (f"<p>Warning: {_markup(text)}.</p>" for text in result.warnings)
    data = _embedded(folder / "results.json", "application/json")
    yield f'<p><a download="results.json" href="{data}">Every raw sample, as JSON</a></p>'


def write(result: Result, folder: Path) -> Path:
    """The folder must already hold results.json."""
    drawn = figures.plan(result)
    for variant in result.variants():
        drawn |= figures.plan(result.under(variant), variant)
    figures.draw(drawn, folder / "plots", ("svg", "pdf", "png"))
    head = f"<meta charset=utf-8><title>ChCore: evaluation</title><style>{_STYLE}</style>"
    page = ["<!doctype html><html lang=en>", head, *_body(result, folder, drawn), "</html>\n"]
    files.update(folder / "report.html", "\n".join(page))
    return folder / "report.html"
