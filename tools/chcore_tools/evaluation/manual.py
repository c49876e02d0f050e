"""Rewrites the figures in the manual: whatever stands between `<!-- eval: NAME -->` and its end."""

from __future__ import annotations

import re
from pathlib import Path

from ..base import files
from ..base.errors import ToolError
from . import figures, tables
from .result import Result

PAGES = ("README.md", "docs/performance.md")
_BLOCK = re.compile(r"(<!-- eval: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
_HEADLINES = (
    ("A call between two servers, and back", "ipc", "kernel-kernel", "user-user", "linux-pipe"),
    (
        "An HTTP request, keep-alive",
        "http",
        "keepalive-kernel",
        "keepalive-user",
        "keepalive-linux",
    ),
    ("An HTTP request and its connection", "http", "close-kernel", "close-user", "close-linux"),
    (
        "A SQLite insert (ext4 on Linux)",
        "sqlite",
        "insert-kernel",
        "insert-user",
        "insert-linux-ext4",
    ),
)


def _headlines(result: Result) -> tables.Table:
    def figure(bench: str, case: str) -> str:
        row = result.find(bench, case)
        if not row:
            raise ToolError(f"the result has no `{bench} {case}`, so the manual is left as it is")
        return f"{row['median']:,.0f}" + (" (a pipe)" if case == "linux-pipe" else "")

    rows = [[what, *(figure(bench, case) for case in cases)] for what, bench, *cases in _HEADLINES]
    header = [result.unit.capitalize(), "Servers in domains", "Servers in ring 3", "Linux"]
    return tables.Table(header, rows, (1, 2, 3))


def _block(result: Result, name: str) -> str:
    if name == "conditions":
        notes = "".join(f"\n\nWarning: {text}." for text in result.warnings)
        return tables.markdown(tables.provenance(result)) + notes
    if name in ("goals", "headlines"):
        return tables.markdown((tables.goal_table if name == "goals" else _headlines)(result))
    if not result.of(name):
        raise ToolError(f"the result has no `{name}`, so the manual is left as it is")
    return tables.markdown(tables.measurements(result, name))


def update(result: Result, root: Path) -> None:
    """All or nothing: only a whole evaluation in which nothing failed will do."""
    if result.failures:
        raise ToolError("some benchmarks failed, so the manual is left as it is")
    pages = {
        root / name: _BLOCK.sub(
            lambda match: f"{match[1]}{_block(result, match[2])}\n{match[3]}",
            (root / name).read_text(),
        )
        for name in PAGES
    }
    figures.draw({figures.HEADLINE: figures.plan(result)[figures.HEADLINE]}, root / "docs", ["svg"])
    for path, text in pages.items():
        files.update(path, text)
