"""Which case of which benchmark stands for each design, for each kind of work."""

from __future__ import annotations

from typing import NamedTuple

from .result import Result, Row


class Design(NamedTuple):
    title: str
    place: str  # the P in a case's name
    uses_vmfunc: bool = False


KERNEL_PATH = Design("Kernel's path", "user")
SKYBRIDGE = Design("SkyBridge", "user", uses_vmfunc=True)
UNDERBRIDGE = Design("UnderBridge", "kernel")
HYBRIDGE = Design("HyBridge", "shared", uses_vmfunc=True)
LIFTED = Design("All in domains", "lifted")
DIRECT = Design("No isolation", "direct")
LINUX = Design("Linux", "linux")
ALL = (KERNEL_PATH, SKYBRIDGE, UNDERBRIDGE, HYBRIDGE, LIFTED, DIRECT, LINUX)
HEADLINE = tuple(design for design in ALL if design != LIFTED)


class Work(NamedTuple):
    title: str
    bench: str
    pattern: str  # a case's name, with {0} for the place
    on_linux: str | None = None  # the case's name there
    can_be_lifted: bool = True

    def case(self, design: Design) -> tuple[str, str] | None:
        """The benchmark and the case, unless this work is not done that way."""
        if design == LINUX:
            return (self.bench, self.on_linux) if self.on_linux else None
        if design == LIFTED and not self.can_be_lifted:
            return None
        return self.bench + "-intel" * design.uses_vmfunc, self.pattern.format(design.place)

    def row(self, result: Result, design: Design) -> Row | None:
        """A count from Bochs does not stand beside cycles from KVM."""
        case = self.case(design)
        row = result.find(*case) if case else None
        return row if row and row["unit"] == result.unit else None


def _beside_linux(title: str, bench: str, what: str, place: str = "linux") -> Work:
    return Work(title, bench, f"{what}-{{0}}", f"{what}-{place}")


def _sqlite(title: str, what: str) -> Work:
    return _beside_linux(f"SQLite {title}", "sqlite", what, "linux-tmpfs")


CALL = Work("Call between two servers", "ipc", "{0}-{0}", "linux-pipe", can_be_lifted=False)
CHAIN = tuple(
    Work(f"Call from an application{more}", "chain", f"{{0}}-{depth}", can_be_lifted=False)
    for depth, more in enumerate(("", ", and 1 more", ", and 2 more"))
)
SMALL_PAIR = Work("Key-value pipeline, 16 bytes", "kv", "16-{0}")
INSERT = _sqlite("insert", "insert")
YCSB = _sqlite("YCSB-A", "ycsb-a")
UNCACHED_INSERT = Work("SQLite insert, no page cache", "sqlite-no-cache", "insert-{0}")
UNCACHED_YCSB = Work("SQLite YCSB-A, no page cache", "sqlite-no-cache", "ycsb-a-{0}")
KEEP_ALIVE = _beside_linux("HTTP request, keep-alive", "http", "keepalive")
NGINX = _beside_linux("nginx request", "apps", "nginx")
REDIS_GET = _beside_linux("Redis GET", "apps", "redis-get")
REAL_SERVERS = (
    NGINX,
    REDIS_GET,
    _beside_linux("Redis SET", "apps", "redis-set"),
    _beside_linux("memcached GET", "apps", "memcached-get"),
)
WORKS = (
    CALL,
    *CHAIN,
    SMALL_PAIR,
    Work("Key-value pipeline, 1,024 bytes", "kv", "1024-{0}"),
    INSERT,
    *(_sqlite(what, what) for what in ("update", "query", "delete")),
    YCSB,
    UNCACHED_INSERT,
    UNCACHED_YCSB,
    KEEP_ALIVE,
    _beside_linux("HTTP request and connection", "http", "close"),
    *REAL_SERVERS,
)
HEADLINE_WORKS = (CALL, KEEP_ALIVE, INSERT, NGINX)


class DomainWork(NamedTuple):
    """A use of memory domains. With VMFUNC its case is in the benchmark's Intel twin."""

    title: str
    bench: str
    case: str
    by_eviction: str | None = None  # the case that does the same by evicting keys

    def cases(self) -> dict[str, tuple[str, str] | None]:
        return {
            "With VMFUNC": (f"{self.bench}-intel", self.case),
            "Without VMFUNC": (self.bench, self.case),
            "Key eviction": (self.bench, self.by_eviction) if self.by_eviction else None,
        }


def _switch(count: int, size: str, suffix: str = "") -> DomainWork:
    evicting = f"rekey-{count}{suffix}" if suffix or count == 64 else None
    title = f"Switch among {count:,} domains of {size}"
    return DomainWork(title, "domains", f"switch-{count}{suffix}", evicting)


def _structures(title: str, kind: str) -> list[DomainWork]:
    return [DomainWork(f"{title}, no domains", "domains", f"{kind}-none")] + [
        DomainWork(f"{title}, {n} domains", "domains", f"{kind}-{n}", f"rekey-{kind}-{n}")
        for n in (4, 16, 64)
    ]


DOMAIN_WORKS = (
    *(_switch(count, "a page") for count in (15, 64, 1024, 7680)),
    *(_switch(count, "512 KiB", "-512k") for count in (4, 16, 64)),
    _switch(64, "1 MiB", "-1m"),
    *_structures("B+-tree", "btree"),
    *_structures("Hash table", "hash"),
    DomainWork("httpd with domains, keep-alive", "http", "keepalive-domains"),
    DomainWork("httpd with domains, a connection each", "http", "close-domains"),
)


def cases() -> list[tuple[str, str]]:
    """Every benchmark and case that the comparisons show."""
    found = [work.case(design) for work in WORKS for design in ALL]
    found += [case for work in DOMAIN_WORKS for case in work.cases().values()]
    return [case for case in found if case]
