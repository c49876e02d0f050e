"""What a run cost, from the plugin's regions, and the table of all runs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..base.errors import ToolError
from ..evaluation import tables
from ..profiler.counts import Region

_PLACES = {
    "user": "each server in an address space of its own",
    "kernel": "servers in domains in ring 0",
    "shared": "servers in domains in ring 3",
    "lifted": "servers and your programs in ring 0",
    "direct": "as kernel, with no isolation",
    "linux": "Debian's Linux, tuned",
}
CASES = tuple(_PLACES)


class Cost(NamedTuple):
    case: str
    per: str  # "run" for the whole commands, else "operation", or "regions" if none was counted
    operations: int
    instructions: float
    wrpkru: float
    cr3_writes: float


def cost(case: str, regions: Sequence[Region]) -> Cost:
    """The first region begins with the commands. Any others are the programs' own."""
    total = Region(*map(sum, zip(*(regions[1:] or regions))))
    operations = total.operations if regions[1:] else 0
    per = "operation" if operations else "regions" if regions[1:] else "run"
    figures = (total.instructions, total.wrpkru, total.cr3_writes)
    return Cost(case, per, operations, *(figure / (operations or 1) for figure in figures))


def check_alike(first: Cost, other: Cost) -> None:
    if first.per != other.per:
        raise ToolError(
            f"the programs marked their regions in one way for `{first.case}` and in another for "
            f"`{other.case}`, so the counts cannot be compared"
        )


def table(costs: Sequence[Cost]) -> str:
    linux = next((cost.instructions for cost in costs if cost.case == "linux"), None)
    rows = [
        [
            cost.case,
            tables.number(cost.instructions),
            *([f"{cost.instructions / linux:.2f}"] if linux else []),
            tables.number(cost.wrpkru),
            tables.number(cost.cr3_writes),
            _PLACES[cost.case],
        ]
        for cost in costs
    ]
    header = ["Case", "Instructions", *(["Times Linux"] if linux else []), "WRPKRUs", "CR3 writes"]
    title = {
        "run": "On the whole machine, from the commands' start to their end, with loading:",
        "regions": "On the whole machine, in all of the marked regions:",
        "operation": "On the whole machine, for each operation of the marked regions:",
    }[costs[0].per]
    return f"{title}\n{tables.text(tables.Table([*header, 'Is'], rows, range(1, len(header))))}"
