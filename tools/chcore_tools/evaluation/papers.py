"""What each paper reports, read from its text and tables, beside what a result measured."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from . import designs
from .designs import DIRECT, HYBRIDGE, KERNEL_PATH, SKYBRIDGE, UNDERBRIDGE, Design, Work
from .result import Result, Row

# Each of these explains why a count of instructions disagrees with a paper.
_SMALLER_GAIN = (
    "The gain is smaller here. A count charges one instruction for a CR3 write or a ring crossing, "
    "and nothing for the cache and TLB misses that follow. This kernel's path is also shorter "
    "than seL4's, which is the fastest of the papers' baselines."
)
_CHEAP_VMFUNC = (
    "SkyBridge does better here than in the paper. In a count a VMFUNC is as cheap as a WRPKRU, "
    "where UnderBridge's Table 1 has 146 cycles against 28."
)
_FEW_INNER_CALLS = (
    "Gates save only on calls between servers. The papers' file system makes two of those for each "
    "call from SQLite, and ours makes fewer. In a count a VMFUNC is also as cheap as a WRPKRU."
)
_NO_REWRITING = (
    "A move is much cheaper here, because it rewrites no page-table entry unless the key changes."
)
_NO_TLB = (
    "The paper's switch gets dearer with more than four nested page tables, which it puts down to "
    "TLB misses. A count does not see those."
)
_SLOW_EVICTION = (
    "Eviction is dearer here. Our baseline is not libmpk, and its system call looks up each page "
    "by itself."
)
_SMALL_TREES = (
    "Our trees start with 500 pairs and the paper's with 500,000. A switch is therefore a larger "
    "share of an operation here, and an eviction has far fewer pages to rewrite."
)
_SHORT_REQUEST = "A request to httpd has no TLS, so the switches are a larger share of it."


class Claim(NamedTuple):
    what: str
    read: str  # the paper's figure
    source: str  # where the paper has it
    measured: str  # empty if the result lacks it
    remark: str = ""  # why the two disagree, if they do


def _costs(*rows: Row | None) -> str:
    found = [row for row in rows if row]
    if len(found) < len(rows):
        return ""
    return " / ".join(f"{row['median']:,.0f}" for row in found) + f" {found[0]['unit']}"


def _gain(new: Row | None, old: Row | None) -> float | None:
    """In percent of operations for each instruction or cycle, as the papers give throughput."""
    return 100 * (old["median"] / new["median"] - 1) if new and old else None


def _percent(*gains: float | None) -> str:
    return "" if None in gains else " / ".join(f"{gain:+.1f}%" for gain in gains)


def _if_below(limit: float, remark: str, *figures: float | None) -> str:
    return remark if any(figure is not None and figure < limit for figure in figures) else ""


def _throughput(
    result: Result, works: tuple[Work, ...], new: Design, old: Design, least: float
) -> tuple[str, str]:
    """Our gains, and the remark if one is below the least that agrees with the paper."""
    gains = [_gain(work.row(result, new), work.row(result, old)) for work in works]
    over_skybridge = _FEW_INNER_CALLS if "sqlite" in works[0].bench else _CHEAP_VMFUNC
    remark = over_skybridge if old == SKYBRIDGE else _SMALLER_GAIN
    return _percent(*gains), _if_below(least, remark, *gains)


def _chain(result: Result, design: Design) -> str:
    return _costs(*(work.row(result, design) for work in designs.CHAIN))


def _underbridge(result: Result) -> Iterator[Claim]:
    call = designs.CALL.row(result, UNDERBRIDGE)
    yield Claim("Call between two servers", "109 cycles", "§6.1, Figure 5", _costs(call))
    on_host = _costs(result.find("gate", "gate"))
    yield Claim("The same gate, on the host's CPU", "109 cycles", "§6.1, Figure 5", on_host)

    longest = designs.CHAIN[-1]
    lead = _gain(longest.row(result, UNDERBRIDGE), longest.row(result, SKYBRIDGE))
    for design, name, cycles, remark in (
        (UNDERBRIDGE, "UnderBridge", "723 / 856 / 981", ""),
        (SKYBRIDGE, "SkyBridge", "437 / 931 / 1,390", _if_below(0, _CHEAP_VMFUNC, lead)),
        (KERNEL_PATH, "the kernel", "seL4: 1,450 / 2,932 / 4,266", ""),
    ):
        what = f"Chain of 1 / 2 / 3 calls by {name}"
        yield Claim(what, f"{cycles} cycles", "Table 3", _chain(result, design), remark)

    ycsb, http = (designs.YCSB, designs.UNCACHED_YCSB), (designs.KEEP_ALIVE,)
    for what, read, source, works, old, least in (
        (
            "YCSB-A with / without page cache",
            "seL4: +35% to +105%",
            "7a, 7b",
            ycsb,
            KERNEL_PATH,
            35,
        ),
        ("The same, over SkyBridge", "+7% to +35%", "7a, 7b", ycsb, SKYBRIDGE, 7),
        ("HTTP", "Zircon: better by 4.4 times", "7d", http, KERNEL_PATH, 340),
        ("HTTP, over SkyBridge", "about +24%", "7d", http, SKYBRIDGE, 20),
    ):
        ours = _throughput(result, works, UNDERBRIDGE, old, least)
        yield Claim(what, read, f"§6.2, Figure {source}", *ours)
    insert = designs.UNCACHED_INSERT
    loss = _percent(_gain(insert.row(result, UNDERBRIDGE), insert.row(result, DIRECT)))
    yield Claim("SQLite, over no isolation", "about 5.0% overhead", "§6.2, Figure 6", loss)

    out, back = (result.find("migrate", f"{way}-128m") for way in ("out", "in"))
    remark = _if_below(40000, _NO_REWRITING, out["median"] if out else None)
    read = "84,361 / 90,189 cycles"
    yield Claim("Moving 128 MiB out / in", read, "§6.2", _costs(out, back), remark)


def _skybridge(result: Result) -> Iterator[Claim]:
    call = _costs(designs.CALL.row(result, SKYBRIDGE))
    yield Claim("Call between two processes", "396 cycles", "§6.3, Figure 7", call)
    before, after = (designs.SMALL_PAIR.row(result, way) for way in (KERNEL_PATH, SKYBRIDGE))
    yield Claim(
        "Small pairs in the pipeline, by the kernel / VMFUNC",
        "seL4: 7,929 / 3,512 cycles",
        "§6.4, Figure 8",
        _costs(before, after),
        _if_below(100, _SMALLER_GAIN, _gain(after, before)),
    )
    ours = _throughput(result, (designs.UNCACHED_INSERT,), SKYBRIDGE, KERNEL_PATH, 70)
    yield Claim("SQLite insert, no page cache", "seL4: +87.5%", "Table 4", *ours)


def _epk(result: Result) -> Iterator[Claim]:
    switches = [result.find("domains-intel", f"switch-{n}-512k") for n in (4, 16, 64)]
    remark = _if_below(20, _NO_TLB, _gain(switches[1], switches[2]))
    what = "Switch among 4 / 16 / 64 domains"
    yield Claim(what, "97 / 111 / 162 cycles", "Table 4", _costs(*switches), remark)
    evictions = [result.find("domains", f"rekey-{n}-512k") for n in (4, 16, 64)]
    remark = _SLOW_EVICTION if evictions[2] and evictions[2]["median"] > 20000 else ""
    read = "libmpk: 184 / 12,991 / 13,048 cycles"
    yield Claim("The same by key eviction", read, "Table 4", _costs(*evictions), remark)

    def over(bench: str, case: str, plain: str) -> float | None:
        return _gain(result.find(bench, case), result.find(bench, plain))

    loss = over("domains-intel", "btree-15", "btree-none")
    remark = _if_below(-10, _SMALL_TREES, loss)
    what = "B+-trees in 15 domains, over none"
    yield Claim(what, "about 7% overhead", "§5.1, Figure 5a", _percent(loss), remark)
    loss = over("domains", "rekey-btree-64", "btree-none")
    remark = _SMALL_TREES if loss and loss > -99 else ""
    what = "B+-trees in 64 domains, by key eviction"
    yield Claim(what, "libmpk: -99.8%", "§5.1, Figure 5a", _percent(loss), remark)
    loss = over("http", "keepalive-domains", "keepalive-user")
    yield Claim(
        "A web server with a domain for each client",
        "NGINX: 4.3% to 5.8% overhead",
        "§4.2, Figure 4a",
        _percent(loss),
        _if_below(-7, _SHORT_REQUEST, loss),
    )


def _hybridge(result: Result) -> Iterator[Claim]:
    calls = (work.row(result, HYBRIDGE) for work in (designs.CALL, designs.CHAIN[0]))
    yield Claim("Call from a server / an application", "110 / 527 cycles", "§6.2", _costs(*calls))
    insert = (designs.UNCACHED_INSERT,)
    for what, read, old, least in (
        ("SQLite insert, no page cache", "seL4: over 2.5 times the throughput", KERNEL_PATH, 150),
        ("The same, over SkyBridge", "up to +66%", SKYBRIDGE, 5),
    ):
        yield Claim(
            what, read, "§6.2, Figure 8", *_throughput(result, insert, HYBRIDGE, old, least)
        )


def claims(result: Result) -> Iterator[tuple[str, Claim]]:
    """Each with its paper's name. A claim that the result has no figure for is left out."""
    for paper, find in (
        ("UnderBridge", _underbridge),
        ("SkyBridge", _skybridge),
        ("EPK", _epk),
        ("HyBridge", _hybridge),
    ):
        for claim in find(result):
            if claim.measured:
                yield paper, claim if result.unit == "instructions" else claim._replace(remark="")
