"""Rewrites the figures in the manual: whatever stands between `<!-- eval: NAME -->` and its end."""

from __future__ import annotations

import re
from pathlib import Path

from ..base import files
from ..base.errors import ToolError
from . import designs, figures, summary, tables
from .result import Result

PAGES = ("README.md", "docs/performance.md")
_BLOCK = re.compile(r"(<!-- eval: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def _lacking(what: str) -> ToolError:
    return ToolError(f"the result has no {what}, so the manual is left as it is")


def _block(result: Result, name: str) -> str:
    """A mark names a section of the summary, or a benchmark."""
    warnings = [f"Warning: {text}." for text in result.warnings]
    sections = {
        **summary.sections(result),
        "headlines": summary.headlines(result),
        "conditions": summary.Section("Conditions", tables.provenance(result), warnings),
    }
    if name in sections:
        _, table, notes = sections[name]
        return "\n\n".join([tables.markdown(table), *notes]) if table.rows else "Not in this run."
    if not result.of(name):
        raise _lacking(f"`{name}`")
    return tables.markdown(tables.measurements(result, name, with_exits=False))


def update(result: Result, root: Path) -> None:
    """All or nothing: only a whole evaluation in which nothing failed will do."""
    if result.failures:
        raise ToolError("some benchmarks failed, so the manual is left as it is")
    for bench, case in designs.cases():
        if not result.find(bench, case):
            raise _lacking(f"`{bench} {case}`")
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
