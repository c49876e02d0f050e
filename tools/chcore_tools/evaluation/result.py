"""What an evaluation found, and its file. Everything that `eval` shows is made from this alone."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ..base import files
from ..base.errors import ToolError

Row = dict[str, Any]  # a line of `bench --json`; "variant" names a boot option, if it had one

_FORMAT = 1
_AGAIN = "Measured again"
# Table 1 of the UnderBridge paper, as in apps/bench/report.c. SYSCALL and SYSRET are two crossings.
PRICES = {"wrpkru": 28, "cr3_writes": 226, "ring_crossings": 75}
VMFUNC_PRICE = 134  # from the SkyBridge paper; Linux has no such count
_NUMBERS = {*PRICES, "vmfunc", "median", "spread", "ratio", "vm_exits", "watchdog_exits", "locked"}


def estimate(row: Row) -> float | None:
    """Cycles, supposing one for each instruction and the paper's price for each event."""
    if row["unit"] != "instructions" or not PRICES.keys() <= row.keys():
        return None
    events = sum(row[event] * price for event, price in PRICES.items())
    return float(row["median"] + events + row.get("vmfunc", 0) * VMFUNC_PRICE)


def is_row(row: object) -> bool:
    return (
        isinstance(row, dict)
        and all(isinstance(row.get(key), str) for key in ("bench", "case", "unit"))
        and {"median", "spread"} <= row.keys()
        and all(isinstance(row[key], (int, float)) for key in _NUMBERS & row.keys())
        and row["median"] > 0
    )


@dataclass(frozen=True)
class Result:
    unit: str  # of the guests' figures
    provenance: dict[str, str] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # each is "SYSTEM: BENCHMARK: why"

    def find(self, bench: str, case: str) -> Row | None:
        return next((row for row in self.of(bench) if row["case"] == case), None)

    def of(self, bench: str) -> list[Row]:
        return [row for row in self.rows if row["bench"] == bench and "variant" not in row]

    def variants(self) -> list[str]:
        return sorted({row["variant"] for row in self.rows if "variant" in row})

    def under(self, variant: str) -> Result:
        """The same, with the variant's rows in place of the plain ones that they repeat."""
        chosen = {
            (row["bench"], row["case"]): {k: v for k, v in row.items() if k != "variant"}
            for wanted in (None, variant)
            for row in self.rows
            if row.get("variant") == wanted
        }
        return replace(self, rows=list(chosen.values()))

    def renewed(self, names: Sequence[str], newer: Result) -> Result:
        """The same, with these benchmarks' rows and failures taken from a later run."""
        again = f"{', '.join(names)} at commit {newer.provenance.get('Commit')}"
        again = "; ".join(filter(None, [self.provenance.get(_AGAIN), again]))
        stale = tuple(f": {name}: " for name in names)
        failures = [text for text in self.failures if not text[text.find(": ") :].startswith(stale)]
        return Result(
            self.unit,
            {**newer.provenance, **self.provenance, _AGAIN: again},
            [row for row in self.rows if row["bench"] not in names] + newer.rows,
            list(dict.fromkeys(self.warnings + newer.warnings)),
            failures + newer.failures,
        )


def save(result: Result, path: Path) -> None:
    files.update(path, json.dumps({"format": _FORMAT, **asdict(result)}, indent=1) + "\n")


def load(path: Path) -> Result:
    try:
        data = json.loads(path.read_text())
        if data.pop("format") == _FORMAT:
            result = Result(**data)
            lists = (result.rows, result.warnings, result.failures)
            has_shape = isinstance(result.provenance, dict) and {*map(type, lists)} == {list}
            if has_shape and all(map(is_row, result.rows)):
                return result
    except (ValueError, TypeError, KeyError, AttributeError):
        pass
    raise ToolError(f"{path} is not a results.json that this version of `eval` wrote")
