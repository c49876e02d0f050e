"""The figures that the system is meant to reach, with the monitor on and full isolation."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from .result import Result, estimate


class Goal(NamedTuple):
    what: str
    measured: float | None
    limit: float
    reference: str = ""

    @property
    def verdict(self) -> str:
        if self.measured is None:
            return "not measured"
        return "met" if self.measured <= self.limit else "missed"


def _ratio(top: float | None, bottom: float | None) -> float | None:
    return top / bottom if top and bottom else None


def goals(result: Result) -> Iterator[Goal]:
    def value(bench: str, case: str, key: str = "median") -> float | None:
        row = result.find(bench, case)
        if not row or (key == "median" and row["unit"] != "instructions"):
            return None
        return estimate(row) if key == "estimate" else row.get(key)

    for case, limit in (("gate", 1.5), ("gate-lean", 1.45)):
        what = f"`{case}` on the host, times a WRPKRU pair"
        yield Goal(what, value("gate", case, "ratio"), limit, "the paper's gate and CPU: 1.95")
    for case, limit, sel4 in (
        ("kernel-kernel", 80, 435),
        ("kernel-kernel-lean", 65, 435),
        ("user-kernel", 200, 455),
        ("user-user", 210, 455),
    ):
        yield Goal(f"`{case}`, instructions", value("ipc", case), limit, f"seL4: {sel4}")
    for case, limit in (("syscall-kernel", 120), ("shared-shared", 80)):
        yield Goal(f"`{case}`, instructions", value("ipc", case), limit)
    for case, limit in (("user-user", 100), ("user-shared", 120), ("shared-shared-far", 120)):
        yield Goal(f"`{case}` on Intel, instructions", value("ipc-intel", case), limit)
    yield Goal("`switch-15`, instructions", value("domains", "switch-15"), 50)
    yield Goal("`switch-1024` on Intel, instructions", value("domains-intel", "switch-1024"), 70)
    growth = _ratio(value("domains-intel", "switch-64-1m"), value("domains-intel", "switch-64"))
    yield Goal("`switch-64-1m` on Intel, instructions over `switch-64`'s", growth, 1.05)
    yield Goal("`user-kernel`, CR3 writes", value("ipc", "user-kernel", "cr3_writes"), 2, "seL4: 4")
    for mode, parts in (("keepalive", 3), ("close", 4)):
        share = _ratio(value("http", f"{mode}-kernel"), value("http", f"{mode}-linux"))
        yield Goal(f"HTTP `{mode}-kernel`, instructions over Linux's", share, 1 / parts)
    for operation in ("insert", "update", "delete"):
        case = f"{operation}-kernel"
        share = _ratio(value("sqlite", case), value("sqlite", f"{operation}-linux-ext4"))
        yield Goal(f"SQLite `{case}`, instructions over Linux's on ext4", share, 1)
        direct = value("sqlite", f"{operation}-direct", "estimate")
        share = _ratio(value("sqlite", case, "estimate"), direct)
        what = f"SQLite `{case}`, estimated cycles over `direct`'s"
        yield Goal(what, share, 1.05, "the paper: 1.05")
    for operation in ("insert", "update", "query", "delete", "ycsb-a"):
        share = _ratio(value("sqlite", f"{operation}-kernel"), value("sqlite", f"{operation}-user"))
        yield Goal(f"SQLite `{operation}-kernel`, instructions over `user`'s", share, 1)
    for case, cycles in (("out-128m", 84361), ("in-128m", 90189), ("in-128m-new-key", 90189)):
        reference = f"the paper, on Zircon: {cycles:,} cycles"
        yield Goal(f"`{case}`, instructions", value("migrate", case), 40000, reference)
