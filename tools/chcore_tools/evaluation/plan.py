"""Which boots an evaluation takes, and what runs in each."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

# What `--only` chooses from, and the words after `bench`. The longest come first.
GUEST = {
    "sqlite-no-cache": "sqlite --no-cache",
    "sqlite": "sqlite",
    "apps": "apps",
    "start": "start",
    "migrate": "migrate",
    "domains": "domains",
    "http": "http",
    "kv": "kv",
    "ipc": "ipc",
    "chain": "chain",
    "throughput": "throughput",
}
# The cases that VMFUNC changes. They run on Bochs, unless KVM runs on an Intel CPU.
INTEL = {
    "apps-intel": "apps '*-user' '*-shared'",
    "sqlite-intel": "sqlite '*-user' '*-shared'",
    "domains-intel": "domains 'switch-*' 'btree-*' 'hash-*'",
    "sqlite-no-cache-intel": "sqlite --no-cache 'ins*user' 'ins*shared' 'ycsb*user' 'ycsb*shared'",
    "http-intel": "http 'keep*-user' 'keep*-shared' close-user close-shared '*-domains'",
    "ipc-intel": "ipc kernel-kernel 'shared-*' 'user-*'",
    "kv-intel": "kv '*-user' '*-shared'",
    "chain-intel": "chain 'user-*' 'shared-*'",
}
# Bochs repeats these cases of QEMU's without VMFUNC, to show how far the two count alike.
CONTROL = "emulators"
CONTROL_CASES = {
    "ipc": ("kernel-kernel", "user-kernel", "user-user"),
    "http": ("keepalive-user", "keepalive-kernel"),
    "sqlite": ("insert-user", "insert-kernel"),
}
# The profiler runs this case, and counts the instructions that hold the kernel's lock.
LOCK, LOCK_CASE = "lock", "keepalive-kernel"
HOST = ("gate", "instructions", "throughput")
NAMES = sorted({*GUEST, *INTEL, *HOST, CONTROL, LOCK})
WORKLOAD = "workload "  # begins the name of a user's benchmark
PORTS = ("nginx", "redis", "memcached")  # what `bench apps` measures

_ON_LINUX = ("sqlite", "apps", "http", "ipc")
_NOT_DIRECT = ("migrate", "domains", "start")
# None leaves the benchmark out.
_QUICK = {
    "sqlite": "sqlite '*-kernel' '*-user'",
    "sqlite-no-cache": None,
    "migrate": "migrate '*-128m' in-128m-new-key",
    "domains": "domains switch-15",
    "kv": "kv '16-*' '1024-*'",
    "apps-intel": None,
    "sqlite-intel": "sqlite insert-user insert-shared",
    "sqlite-no-cache-intel": None,
    "domains-intel": "domains switch-64 switch-64-1m switch-1024",
    "kv-intel": None,
    CONTROL: None,
}


@dataclass(frozen=True)
class Kvm:
    """A KVM that is fit for ChCore."""

    cores: int
    is_intel: bool


@dataclass(frozen=True)
class Boot:
    system: str  # "ChCore", "direct" or "Linux"
    name: str  # which its rows get
    benchmarks: Sequence[str]  # for each, the words after `bench`
    accel: str  # "tcg", "bochs" or "kvm"; the first two count instructions
    cpus: int = 1
    variant: str | None = None  # a boot option, under which the same cases are measured again

    @property
    def title(self) -> str:
        return f"{' '.join(filter(None, [self.system, self.variant]))}: {self.name}"

    @property
    def uses_vmfunc(self) -> bool:
        return self.name in INTEL

    @property
    def ports(self) -> Sequence[str]:
        return PORTS if self.name in ("apps", "apps-intel") else ()

    @property
    def options(self) -> Iterator[str]:
        yield f"vmfunc={'on' if self.uses_vmfunc else 'off'}"
        if self.accel == "bochs":
            yield "pcid=off"  # QEMU has no PCID, and with it the kernel runs other code
        if self.system == "direct":
            yield "domains=direct"
        if self.variant:
            yield self.variant


def _boots_of(name: str, words: str, few: str, kvm: Kvm | None) -> Iterator[Boot]:
    accel = "kvm" if kvm else "tcg"
    if name in INTEL and not (kvm and kvm.is_intel):
        yield Boot("ChCore", name, [few], "bochs")
        return
    if name in _ON_LINUX:
        yield Boot("Linux", name, [words], accel)
    cpus = kvm.cores if kvm and name == "throughput" else 1
    for variant in (None, "pcid=off") if kvm else (None,):
        yield Boot("ChCore", name, [few], accel, cpus, variant)
        if name not in (*_NOT_DIRECT, *INTEL):
            yield Boot("direct", name, [words if name == "sqlite" else few], accel, cpus, variant)


def boots(
    names: Sequence[str], workloads: Mapping[str, str], quick: bool, kvm: Kvm | None
) -> list[Boot]:
    """Each benchmark has boots of its own, so that no figure depends on what ran before it."""
    left_out = {name for name, few in _QUICK.items() if quick and not few}
    wanted = {name: words for name, words in {**GUEST, **INTEL}.items() if name in names}
    wanted |= {WORKLOAD + name: f"command -- {line}" for name, line in workloads.items()}
    planned: list[Boot] = []
    for name, words in wanted.items():
        if name not in left_out:
            planned += _boots_of(name, words, (quick and _QUICK.get(name)) or words, kvm)
    if CONTROL in {*names} - left_out and not kvm:
        lines = [" ".join([bench, *cases]) for bench, cases in CONTROL_CASES.items()]
        planned.insert(0, Boot("ChCore", CONTROL, lines, "bochs"))
    if LOCK in names:
        planned.append(Boot("ChCore", LOCK, [f"http {LOCK_CASE}"], "tcg"))
    return planned
