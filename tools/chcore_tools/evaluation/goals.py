"""The figures that the system is meant to reach, with the monitor on and full isolation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from . import designs, plan
from .result import Result, estimate

_WRITES = ("insert", "update", "delete")


class Goal(NamedTuple):
    what: str
    figure: float | None
    limit: float
    reference: str = ""

    @property
    def verdict(self) -> str:
        if self.figure is None:
            return "not measured"
        return "met" if self.figure <= self.limit else "missed"


def _count(result: Result, bench: str, case: str) -> float | None:
    row = result.find(bench, case)
    return row["median"] if row and row["unit"] == "instructions" else None


def _field(result: Result, bench: str, case: str, key: str) -> float | None:
    return (result.find(bench, case) or {}).get(key)


def _ratio(top: float | None, bottom: float | None) -> float | None:
    return top / bottom if top and bottom else None


def _share(result: Result, bench: str, top: str, bottom: str) -> float | None:
    return _ratio(_count(result, bench, top), _count(result, bench, bottom))


def _worst(figures: Iterable[float | None]) -> float | None:
    listed = list(figures)
    return None if None in listed else max(filter(None, listed))


def _whole_programs(result: Result) -> Iterator[Goal]:
    for mode, limit, parts in (("keepalive", 8200, 3), ("close", 20700, 4)):
        case = f"{mode}-kernel"
        yield Goal(f"HTTP `{case}`", _count(result, "http", case), limit)
        share = _share(result, "http", case, f"{mode}-linux")
        yield Goal(f"HTTP `{case}`, over Linux", share, 1 / parts)
    locked = _field(result, plan.LOCK, plan.LOCK_CASE, "locked")
    yield Goal(f"HTTP `{plan.LOCK_CASE}`, under the kernel's lock", locked, 500)
    growth = _share(result, "http", "echo-500-kernel", "echo-50-kernel")
    yield Goal("TCP echo among 500 connections, over 50", growth, 1.2)
    for work in designs.REAL_SERVERS:
        case = work.pattern.format("kernel")
        share = _share(result, "apps", case, work.pattern.format("linux"))
        yield Goal(f"`{case}`, over Linux", share, 0.5)

    yield Goal("SQLite `insert-kernel`", _count(result, "sqlite", "insert-kernel"), 47000)
    for what, operations, other in (
        ("the worst write in `kernel`, over Linux on ext4", _WRITES, "linux-ext4"),
        ("the worst case in `kernel`, over `user`", (*_WRITES, "query", "ycsb-a"), "user"),
    ):
        shares = (_share(result, "sqlite", f"{op}-kernel", f"{op}-{other}") for op in operations)
        yield Goal(f"SQLite, {what}", _worst(shares), 1)
    yield Goal("Starting a program, `rewrite-1m`", _count(result, "start", "rewrite-1m"), 50e6)


def _single_steps(result: Result) -> Iterator[Goal]:
    for case, limit in (("gate", 1.5), ("gate-lean", 1.45)):
        what = f"`{case}` on the host, cycles over a WRPKRU pair's"
        yield Goal(what, _field(result, "gate", case, "ratio"), limit, "UnderBridge: 1.95")
    for case, limit, reference in (
        ("kernel-kernel", 80, "seL4: 435"),
        ("kernel-kernel-lean", 65, "seL4: 435"),
        ("user-kernel", 200, "seL4: 455"),
        ("user-user", 210, "seL4: 455"),
        ("syscall-kernel", 120, ""),
        ("shared-shared", 80, ""),
    ):
        yield Goal(f"`{case}`", _count(result, "ipc", case), limit, reference)
    writes = _field(result, "ipc", "user-kernel", "cr3_writes")
    yield Goal("`user-kernel`, CR3 writes", writes, 2, "seL4: 4")
    for case, limit in (("user-user", 100), ("user-shared", 120), ("shared-shared-far", 120)):
        yield Goal(f"`{case}` with VMFUNC", _count(result, "ipc-intel", case), limit)
    yield Goal("`switch-15`", _count(result, "domains", "switch-15"), 50)
    yield Goal("`switch-1024` with VMFUNC", _count(result, "domains-intel", "switch-1024"), 70)
    growth = _share(result, "domains-intel", "switch-64-1m", "switch-64")
    yield Goal("`switch-64-1m` with VMFUNC, over `switch-64`", growth, 1.05)
    for case in ("out-128m", "in-128m", "in-128m-new-key"):
        yield Goal(f"Migration, `{case}`", _count(result, "migrate", case), 40000)


def measured(result: Result) -> list[Goal]:
    """In instructions, unless a goal names something else."""
    return [*_whole_programs(result), *_single_steps(result)]


def estimated(result: Result) -> list[Goal]:
    def cycles(case: str) -> float | None:
        row = result.find("sqlite", case)
        return estimate(row) if row else None

    share = _worst(_ratio(cycles(f"{op}-kernel"), cycles(f"{op}-direct")) for op in _WRITES)
    what = "SQLite, the worst write in `kernel`, over `direct`"
    return [Goal(what, share, 1.05, "UnderBridge: 1.05")]
