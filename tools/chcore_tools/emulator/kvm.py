"""QEMU on the host's CPU, and the probe that says whether that is good enough for ChCore."""

from __future__ import annotations

import fcntl
import os
import struct

from ..base.errors import ToolError, UsageError, say
from . import qemu
from .machine import Machine, Traits, Wiring

TRAITS = Traits(
    if_silent="This host's KVM may not suit ChCore: see `chcore doctor`, and try --accel tcg."
)
NAME_THREADS = ("-name", "guest,debug-threads=on")  # so that virtual CPUs can be found and pinned

OFFERS = {
    "kvm": "you may use KVM",
    "kvm-pku": "KVM gives its guests protection keys",
    "nesting": "KVM gives its guests virtualization, for the monitor",
}

WITHOUT_NESTING = (
    "`shared` gives gate speed there, but placing a process `kernel` needs --accel tcg"
)

_DEVICE = "/dev/kvm"
_KVM_GET_SUPPORTED_CPUID = 0xC008AE05
_HEADER = struct.Struct("II")  # struct kvm_cpuid2
_ENTRY = struct.Struct("7I12x")  # struct kvm_cpuid_entry2: leaf, subleaf, flags, EAX to EDX
_MAX_ENTRIES = 256

# A feature's CPUID leaf and its bit in ECX.
_PKU, _VMX, _SVM = (7, 3), (1, 5), (0x80000001, 2)


def _offered_ecx() -> dict[int, int]:
    """ECX of each CPUID leaf (subleaf 0), as KVM can show it to a guest."""
    request = bytearray(_HEADER.pack(_MAX_ENTRIES, 0) + bytes(_ENTRY.size * _MAX_ENTRIES))
    device = os.open(_DEVICE, os.O_RDWR)
    try:
        fcntl.ioctl(device, _KVM_GET_SUPPORTED_CPUID, request)
    finally:
        os.close(device)
    entries = list(_ENTRY.iter_unpack(request[_HEADER.size :]))[: _HEADER.unpack_from(request)[0]]
    return {leaf: ecx for leaf, subleaf, _, _, _, ecx, _ in entries if subleaf == 0}


def _unusable(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return f"there is no {_DEVICE} (enable virtualization in the firmware or the hypervisor)"
    if isinstance(error, PermissionError):
        return f"you may not open {_DEVICE} (join the group `kvm`)"
    return f"{_DEVICE} does not work ({error.strerror})"


def _missing_features(ecx: dict[int, int]) -> dict[str, str]:
    def offers(feature: tuple[int, int]) -> bool:
        return bool(ecx.get(feature[0], 0) >> feature[1] & 1)

    missing = {}
    if not offers(_PKU):
        missing["kvm-pku"] = (
            "KVM offers no protection keys here (it takes a host that passes PKU to its guests)"
        )
    if not offers(_VMX) and not offers(_SVM):
        missing["nesting"] = (
            "KVM offers no nested virtualization (load kvm_intel or kvm_amd with nested=1)"
        )
    return missing


def missing_feature(ecx: dict[int, int]) -> str | None:
    return next(iter(_missing_features(ecx).values()), None)


def gaps() -> dict[str, str]:
    """Each of OFFERS that is known to be lacking, with the reason and how to mend it."""
    try:
        return _missing_features(_offered_ecx())
    except OSError as error:
        return {"kvm": _unusable(error)}


def shortcoming() -> str | None:
    """Why KVM will not do, or None if it will."""
    return next(iter(gaps().values()), None)


def lacks_only_nesting() -> bool:
    """There is then no monitor, but placement `shared` works at the speed of the host."""
    return set(gaps()) == {"nesting"}


def check(machine: Machine) -> None:
    if machine.icount:
        raise UsageError("--icount needs --accel tcg")
    try:
        missing = missing_feature(_offered_ecx())
    except OSError as error:
        raise ToolError(f"cannot use KVM: {_unusable(error)}") from None
    if missing:
        say(f"warning: {missing}" + (f"; {WITHOUT_NESTING}" if lacks_only_nesting() else ""))
    if machine.gdb_port:
        say("warning: under KVM, gdb works only until the monitor starts; try --accel tcg")


def clock(machine: Machine) -> str:
    return "hardware"


def command(machine: Machine, wiring: Wiring) -> list[str]:
    return [*qemu.command(machine, wiring), "-accel", "kvm", "-cpu", "host", *NAME_THREADS]
