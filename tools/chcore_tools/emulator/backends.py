"""The values of `--accel`. To add a back end, write its module and name it here."""

from __future__ import annotations

from ..base.errors import say
from . import bochs, kvm, nested_kvm, nested_kvm_intel, tcg
from .machine import Backend, Machine

BACKENDS: dict[str, Backend] = {
    "kvm": kvm,
    "tcg": tcg,
    "nested-kvm": nested_kvm,
    "bochs": bochs,
    "nested-kvm-intel": nested_kvm_intel,
}


def _automatic(machine: Machine) -> str:
    if machine.icount:
        return "tcg"
    if machine.gdb_port:
        say("emulating the CPU, since under KVM gdb works only until the monitor starts")
        return "tcg"
    shortcoming = None if kvm.lacks_only_nesting() else kvm.shortcoming()
    if shortcoming:
        say(f"emulating the CPU, since {shortcoming}")
    return "tcg" if shortcoming else "kvm"


def choose(name: str, machine: Machine) -> Backend:
    backend = BACKENDS[_automatic(machine) if name == "auto" else name]
    backend.check(machine)
    return backend
