"""Each benchmark's own table, and a table as plain text or Markdown. Backquotes mark code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from . import host, plan
from .result import Result, Row

TITLES = {
    "instructions": "Single instructions",
    "gate": "Gates on the host's CPU",
    "ipc": "IPC round trip",
    "chain": "Call chains",
    "throughput": "Calls on one and several CPUs",
    "kv": "Client, encryption server and key-value store",
    "sqlite": "SQLite with the page cache",
    "sqlite-no-cache": "SQLite without the page cache",
    "http": "HTTP, a 1 KiB page",
    "apps": "Real servers",
    "start": "Starting a program",
    "migrate": "Live migration",
    "domains": "Memory domains",
    plan.LOCK: "HTTP under the profiler",
    plan.CONTROL: "Bochs without VMFUNC",
}
TWINS = (*plan.INTEL, plan.CONTROL, plan.LOCK)  # these repeat other benchmarks' cases
EVENTS = {
    "wrpkru": "WRPKRUs",
    "vmfunc": "VMFUNCs",
    "cr3_writes": "CR3 writes",
    "ring_crossings": "Ring crossings",
}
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
    titles: dict[str, str] = {}
    for name, title in TITLES.items():
        titles |= {name: title, f"{name}-intel": f"{title}, with VMFUNC"}
    own = {r["bench"]: r["bench"].capitalize() for r in result.rows if plan.WORKLOAD in r["bench"]}
    return {name: title for name, title in {**titles, **own}.items() if result.of(name)}


def ordered(result: Result, bench: str) -> list[Row]:
    """ChCore's order, with `direct` and Linux beside the cases that they compare with."""
    systems = ["ChCore", "direct", "Linux", None]
    rows = sorted(result.of(bench), key=lambda row: systems.index(row.get("system")))
    if bench.removesuffix("-intel") in ("ipc", "chain", "throughput", "migrate"):
        return rows
    groups = [split_case(row["case"])[0] for row in rows]
    return sorted(rows, key=lambda row: groups.index(split_case(row["case"])[0]))


def _exits(row: Row) -> float | None:
    return row["vm_exits"] - row.get("watchdog_exits", 0) if "vm_exits" in row else None


def measurements(result: Result, bench: str, with_exits: bool = True) -> Table:
    rows = ordered(result, bench)
    units = {row["unit"] for row in rows}
    has_vmfunc = any(row.get("vmfunc") for row in rows)
    columns: dict[str, Callable[[Row], float | None]] = {
        rows[0]["unit"].capitalize() if len(units) == 1 else "Median": lambda row: row["median"],
        "Spread": lambda row: row["spread"],
        f"Times `{host.FLOOR}`" if bench == "gate" else "Speed-up": lambda row: row.get("ratio"),
        "Under the kernel's lock": lambda row: row.get("locked"),
        EVENTS["wrpkru"]: lambda row: row.get("wrpkru"),
        EVENTS["vmfunc"]: lambda row: row.get("vmfunc") if has_vmfunc else None,
        EVENTS["cr3_writes"]: lambda row: row.get("cr3_writes"),
        EVENTS["ring_crossings"]: lambda row: row.get("ring_crossings"),
    }
    if with_exits:
        columns |= {
            "Watchdog exits": lambda row: row.get("watchdog_exits"),
            "Other VM exits": _exits,
        }
    used = {name: get for name, get in columns.items() if any(get(r) is not None for r in rows)}
    cells = [[f"`{row['case']}`", *(number(get(row)) for get in used.values())] for row in rows]
    numeric = range(1, len(used) + 1)
    if len(units) == 1:
        return Table(["Case", *used], cells, numeric)
    return Table(["Case", *used, "Unit"], [[*c, r["unit"]] for c, r in zip(cells, rows)], numeric)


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
