"""The tables that put the benchmarks together, for the report and the manual."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from . import designs, goals, papers, plan
from .result import PRICES, VMFUNC_PRICE, Result, Row, estimate
from .tables import Table, number

_ESTIMATES = (
    "Estimated cycles are not a measurement. They are one for each instruction; from UnderBridge's "
    f"Table 1, {PRICES['wrpkru']} more for a WRPKRU, {PRICES['cr3_writes']} for a CR3 write and "
    f"{PRICES['ring_crossings']} for a ring crossing; and from SkyBridge's Table 2, "
    f"{VMFUNC_PRICE} for a VMFUNC. They leave out caches, TLBs and parallel execution."
)
_PERCENTAGES = (
    "A percentage of ours is the change in operations for each instruction or cycle, so an "
    "overhead is negative. It is over the kernel's path unless the row names something else."
)
_NO_INTEL = (
    "This host has no VMFUNC, so Bochs counted the instructions of SkyBridge and HyBridge. They "
    "are in their benchmarks' own tables, since they cannot stand beside cycles."
)


class Section(NamedTuple):
    title: str
    table: Table  # it has no rows if the result has nothing for it
    notes: Sequence[str] = ()  # paragraphs to follow it


def _whole(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}"


def _median(row: Row | None) -> float | None:
    return row["median"] if row else None


def _figures(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    """A name and then numbers in each row. A row with no number is left out."""
    return Table(header, [row for row in rows if any(row[1:])], range(1, len(header)))


def _by_design(
    result: Result,
    corner: str,
    figure: Callable[[Row], float | None],
    works: Sequence[designs.Work],
    shown: Sequence[designs.Design] = designs.ALL,
) -> Table:
    rows = []
    for work in works:
        found = (work.row(result, design) for design in shown)
        rows.append([work.title, *(_whole(figure(row)) if row else "" for row in found)])
    return _figures([corner, *(design.title for design in shown)], rows)


def _designs(result: Result) -> Section:
    table = _by_design(result, result.unit.capitalize(), _median, designs.WORKS)
    is_apart = any(row["unit"] != result.unit for row in result.rows if row["bench"] in plan.INTEL)
    return Section("The designs side by side, measured", table, [_NO_INTEL] if is_apart else [])


def headlines(result: Result) -> Section:
    works = (*designs.HEADLINE_WORKS, designs.REDIS_GET)
    table = _by_design(result, result.unit.capitalize(), _median, works, designs.HEADLINE)
    return Section("Headlines", table)


def _estimates(result: Result) -> Section:
    works = (designs.CALL, designs.CHAIN[0], designs.CHAIN[2], *designs.HEADLINE_WORKS[1:])
    table = _by_design(result, "Estimated cycles", estimate, works)
    return Section("The designs side by side, estimated", table, [_ESTIMATES])


def _cell(result: Result, case: tuple[str, str] | None) -> str:
    row = result.find(*case) if case else None
    unit = f" {row['unit']}" if row and row["unit"] != result.unit else ""
    return _whole(_median(row)) + unit


def _memory_domains(result: Result) -> Section:
    rows = [
        [work.title, *(_cell(result, case) for case in work.cases().values())]
        for work in designs.DOMAIN_WORKS
    ]
    header = [result.unit.capitalize(), *designs.DOMAIN_WORKS[0].cases()]
    return Section("Memory domains (EPK), measured", _figures(header, rows))


def _emulators(result: Result) -> Section:
    rows = []
    for bench, cases in plan.CONTROL_CASES.items():
        for case in cases:
            qemu, bochs = (_median(result.find(name, case)) for name in (bench, plan.CONTROL))
            if qemu and bochs:
                difference = f"{abs(bochs / qemu - 1):.1%}"
                rows.append([f"`{bench} {case}`", _whole(qemu), _whole(bochs), difference])
    header = ["Instructions, without VMFUNC", "QEMU", "Bochs", "Difference"]
    return Section("The two emulators on the same cases", _figures(header, rows))


def _papers(result: Result) -> Section:
    claims = list(papers.claims(result))
    remarks = list(dict.fromkeys(claim.remark for _, claim in claims if claim.remark))
    marks = {remark: f"({index})" for index, remark in enumerate(remarks, 1)}
    rows = [
        [f"{paper} {source}", what, read, measured, marks.get(remark, "")]
        for paper, (what, read, source, measured, remark) in claims
    ]
    header = ["Paper", "What", "Read from the paper", "Measured here", "Note"]
    notes = [_PERCENTAGES, *(f"{mark} {remark}" for remark, mark in marks.items())]
    return Section("Beside the papers", Table(header, rows), notes)


def _goals(title: str, column: str, found: Sequence[goals.Goal]) -> Section:
    rows = [
        [goal.what, number(goal.figure), number(goal.limit), goal.verdict, goal.reference]
        for goal in found
    ]
    has_any = any(goal.figure is not None for goal in found)
    header = ["Goal", column, "At most", "Verdict", "Reference, not run here"]
    return Section(title, Table(header, rows if has_any else [], (1, 2)))


def sections(result: Result) -> dict[str, Section]:
    """By the names of their marks in the manual."""
    return {
        "designs": _designs(result),
        "memory-domains": _memory_domains(result),
        "papers": _papers(result),
        "goals": _goals("Goals, in instructions unless named", "Measured", goals.measured(result)),
        "emulators": _emulators(result),
        "estimates": _estimates(result),
        "estimated-goals": _goals(
            "Goals in estimated cycles", "Estimated", goals.estimated(result)
        ),
    }
