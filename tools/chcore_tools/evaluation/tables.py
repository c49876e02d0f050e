"""A result as tables, and a table as plain text or Markdown. Backquotes in a cell mark code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from . import goals, host, plan
from .result import PRICES, VMFUNC_PRICE, Result, Row, estimate

TITLES = {
    "instructions": "Single instructions (the paper's Table 1)",
    "gate": "Gates on the host's CPU",
    "ipc": "IPC round trip (the paper's Figure 5)",
    "ipc-intel": "IPC round trip on Intel, with VMFUNC (SkyBridge and HyBridge)",
    "chain": "Call chains (the paper's Table 3)",
    "throughput": "Calls on one and several CPUs",
    "kv": "Client, encryption server and key-value store (SkyBridge's pipeline)",
    "sqlite": "SQLite with the page cache (the paper's Figures 6 and 7)",
    "sqlite-no-cache": "SQLite without the page cache (the paper's Figures 6 and 7)",
    "http": "HTTP, a 1 KiB page (the paper's Figure 7)",
    "migrate": "Live migration",
    "domains": "Memory domains (EPK)",
    "domains-intel": "Memory domains on Intel, with VMFUNC (EPK)",
}
ESTIMATE_NOTE = (
    "Estimated cycles are not a measurement: one for each instruction, and from the paper's "
    f"Table 1 {PRICES['wrpkru']} more for a WRPKRU, {PRICES['cr3_writes']} for a CR3 write and "
    f"{PRICES['ring_crossings']} for a ring crossing; and from the SkyBridge paper "
    f"{VMFUNC_PRICE} for a VMFUNC."
)
PLACES = (
    "user",
    "kernel",
    "shared",
    "lifted",
    "direct",
    "linux",
    "linux-tmpfs",
    "linux-ext4",
    "host",
)


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = ()  # the columns to align on the right


def number(value: float | None) -> str:
    if value is None:
        return ""
    if value >= 1000:
        return f"{value:,.0f}"
    return f"{value:.{1 if value >= 10 else 3}f}".rstrip("0").rstrip(".")


def split_case(case: str) -> tuple[str, str]:
    """What was done and where, as in ("ycsb-a", "linux-ext4"). The latter may be empty."""
    place = max((p for p in PLACES if f"-{case}".endswith(f"-{p}")), key=len, default="")
    return case.removesuffix(place).rstrip("-"), place


def benchmarks(result: Result) -> dict[str, str]:
    """Those that have rows, and their titles."""
    own = {r["bench"]: r["bench"].capitalize() for r in result.rows if plan.WORKLOAD in r["bench"]}
    return {name: title for name, title in {**TITLES, **own}.items() if result.of(name)}


def ordered(result: Result, bench: str) -> list[Row]:
    """ChCore's order, with `direct` and Linux beside the cases that they compare with."""
    systems = ["ChCore", "direct", "Linux", None]
    rows = sorted(result.of(bench), key=lambda row: systems.index(row.get("system")))
    if bench in ("ipc", "ipc-intel", "chain", "throughput", "migrate"):
        return rows
    groups = [split_case(row["case"])[0] for row in rows]
    return sorted(rows, key=lambda row: groups.index(split_case(row["case"])[0]))


def _exits(row: Row) -> float | None:
    return row["vm_exits"] - row.get("watchdog_exits", 0) if "vm_exits" in row else None


def measurements(result: Result, bench: str) -> Table:
    rows = ordered(result, bench)
    units = {row["unit"] for row in rows}
    has_vmfunc = any(row.get("vmfunc") for row in rows)
    columns: dict[str, Callable[[Row], float | None]] = {
        rows[0]["unit"].capitalize() if len(units) == 1 else "Median": lambda row: row["median"],
        "Spread": lambda row: row["spread"],
        f"Times `{host.FLOOR}`" if bench == "gate" else "Speed-up": lambda row: row.get("ratio"),
        "WRPKRUs": lambda row: row.get("wrpkru"),
        "VMFUNCs": lambda row: row.get("vmfunc") if has_vmfunc else None,
        "CR3 writes": lambda row: row.get("cr3_writes"),
        "Ring crossings": lambda row: row.get("ring_crossings"),
        "Watchdog exits": lambda row: row.get("watchdog_exits"),
        "Other VM exits": _exits,
        "Estimated cycles": estimate,
    }
    used = {name: get for name, get in columns.items() if any(get(r) is not None for r in rows)}
    cells = [[f"`{row['case']}`", *(number(get(row)) for get in used.values())] for row in rows]
    numeric = range(1, len(used) + 1)
    if len(units) == 1:
        return Table(["Case", *used], cells, numeric)
    return Table(["Case", *used, "Unit"], [[*c, r["unit"]] for c, r in zip(cells, rows)], numeric)


def goal_table(result: Result) -> Table:
    rows = [
        [goal.what, number(goal.measured), number(goal.limit), goal.verdict, goal.reference]
        for goal in goals.goals(result)
    ]
    return Table(
        ["Goal", "Measured", "At most", "Verdict", "Reference, not run here"], rows, (1, 2)
    )


def provenance(result: Result) -> Table:
    return Table(["What", "Value"], [[key, str(value)] for key, value in result.provenance.items()])


def markdown(table: Table) -> str:
    rule = ["--:" if i in table.numeric else "---" for i in range(len(table.header))]
    header, *rows = (f"| {' | '.join(row)} |" for row in (table.header, *table.rows))
    return "\n".join([header, f"|{'|'.join(rule)}|", *rows])


def text(table: Table) -> str:
    rows = [[cell.replace("`", "") for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join(
        "  ".join(
            cell.rjust(width) if i in table.numeric else cell.ljust(width)
            for i, (cell, width) in enumerate(zip(row, widths))
        ).rstrip()
        for row in rows
    )


def everything(result: Result) -> str:
    views = {"": result, **{f", {variant}": result.under(variant) for variant in result.variants()}}
    parts = [
        f"{title}{suffix}\n{text(measurements(view, bench))}"
        for suffix, view in views.items()
        for bench, title in benchmarks(view).items()
    ]
    parts += [ESTIMATE_NOTE] if result.unit == "instructions" else []
    if any(goal.measured is not None for goal in goals.goals(result)):
        parts.append(text(goal_table(result)))
    return "\n\n".join(parts) + "\n"
