"""Bochs as an Intel CPU: the one emulator that has VMX. It does not enforce keys in ring 0."""

from __future__ import annotations

from pathlib import Path

from ..base.errors import UsageError, say
from ..setup import packages
from .machine import Machine, Traits, Wiring, refuse_qemu_options

TRAITS = Traits(
    packages="bochs",
    boot_options=(("domains", "unconfined"),),
    serial_on_terminals=True,
    ends_by_itself=False,
)

_MOST_MEMORY_MIB = 2048
_MOST_CPUS = 8
_INSTRUCTIONS_A_SECOND = 50_000_000  # about its real speed, so that the guest's seconds are too

# Debian's Bochs starts in its debugger, and this tells it to continue.
_DEBUGGER_SCRIPT = Path(__file__).with_name("bochs.rc")


def check(machine: Machine) -> None:
    refuse_qemu_options(machine, "bochs")
    if machine.memory_mib > _MOST_MEMORY_MIB or machine.cpus > _MOST_CPUS:
        raise UsageError(f"--accel bochs has at most {_MOST_MEMORY_MIB}M and {_MOST_CPUS} CPUs")
    say("Bochs enforces no keys in ring 0, so it gets the boot option domains=unconfined")


def clock(machine: Machine) -> str:
    return "emulated"


def command(machine: Machine, wiring: Wiring) -> list[str]:
    settings = [
        f"cpu: model=tigerlake, count={machine.cpus}, ips={_INSTRUCTIONS_A_SECOND}",
        "cpu: reset_on_triple_fault=0, ignore_bad_msrs=0",
        f"memory: guest={machine.memory_mib}, host={machine.memory_mib}",
        "romimage: file=/usr/share/bochs/BIOS-bochs-latest, options=fastboot",
        "vgaromimage: file=/usr/share/vgabios/vgabios.bin",
        "display_library: term",
        "speaker: enabled=0",
        "sound: driver=dummy",
        "clock: sync=none, time0=utc",
        f'ata0-master: type=cdrom, path="{machine.iso}", status=inserted',
        f"ata0-slave: type=disk, mode=flat, path=/dev/fd/{wiring.run_disk}",
        "boot: cdrom",
        f"com1: enabled=1, mode=term, dev=/dev/fd/{wiring.com1}",
        f"com2: enabled=1, mode=term, dev=/dev/fd/{wiring.com2}",
        "info: action=ignore",
        "panic: action=fatal",
    ]
    options = ["-q", "-f", "/dev/null", "-rc", str(_DEBUGGER_SCRIPT)]
    return ["env", "TERM=dumb", packages.find("bochs"), *options, *settings]
