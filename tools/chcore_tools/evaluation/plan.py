"""Which boots an evaluation takes, and what runs in each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

# What `--only` chooses from, and the words after `bench`.
GUEST = {
    "sqlite-no-cache": "sqlite --no-cache",
    "sqlite": "sqlite",
    "migrate": "migrate",
    "http": "http",
    "ipc": "ipc",
    "chain": "chain",
    "kv": "kv",
    "throughput": "throughput",
    "domains": "domains",
}
# No other emulator has VMFUNC, so these run on Bochs.
INTEL = {
    "ipc-intel": "ipc kernel-kernel 'shared-*' 'user-*'",
    "domains-intel": "domains switch-15 switch-64 switch-64-1m switch-1024",
}
HOST = ("gate", "instructions", "throughput")
NAMES = sorted({*GUEST, *INTEL, *HOST})
WORKLOAD = "workload "  # begins the name of a user's benchmark

_ON_LINUX = ("ipc", "http", "sqlite")
_QUICK = {
    "sqlite": "sqlite '*-kernel' '*-user'",
    "migrate": "migrate '*-128m' in-128m-new-key",
    "domains": "domains switch-15",
    "kv": "kv '16-*' '1024-*'",
}


@dataclass(frozen=True)
class Boot:
    system: str  # "ChCore", "direct" or "Linux"
    parts: Mapping[str, str]  # the name that rows get, and the words after `bench`
    cpus: int = 1
    variant: str | None = None
    on_bochs: bool = False

    @property
    def title(self) -> str:
        return " ".join(filter(None, [self.system, self.variant]))


def boots(
    names: Sequence[str], workloads: Mapping[str, str], quick: bool, cores: int | None
) -> list[Boot]:
    """`cores` is how many KVM may use, or None to count instructions. The longest come first."""
    parts = {name: words for name, words in GUEST.items() if name in names}
    if quick:
        parts.pop("sqlite-no-cache", None)
    parts |= {WORKLOAD + name: f"command -- {line}" for name, line in workloads.items()}
    peer = {name: name for name in _ON_LINUX if name in parts}
    planned = [Boot("Linux", peer)] if peer else []
    planned += [
        Boot("ChCore", {name: INTEL[name]}, on_bochs=True) for name in INTEL if name in names
    ]
    for variant in (None, "pcid=off") if cores else (None,):
        # A boot each, so that no figure depends on what ran before it.
        for name, words in parts.items():
            cpus = cores if cores and name == "throughput" else 1
            few = _QUICK.get(name, words) if quick else words
            planned.append(Boot("ChCore", {name: few}, cpus, variant))
            if name not in ("migrate", "domains"):
                planned.append(
                    Boot("direct", {name: words if "sqlite" in name else few}, cpus, variant)
                )
    return planned
