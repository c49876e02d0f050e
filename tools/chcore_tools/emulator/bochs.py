"""Bochs as an Intel CPU: the one emulator that has VMX. tools/patches/bochs says what we mend."""

from __future__ import annotations

from pathlib import Path

from ..base.errors import UsageError
from ..setup import bochs, packages
from .machine import Machine, Traits, Wiring, refuse_qemu_options

TRAITS = Traits(packages="bochs", serial_on_terminals=True, ends_by_itself=False)

MOST_MEMORY_MIB = 2048
_MOST_CPUS = 8
_INSTRUCTIONS_A_SECOND = 50_000_000  # about its real speed, so that the guest's seconds are too
_WHEN_COUNTING = 200_000_000  # fewer timer interrupts then fall into a measurement


def check(machine: Machine) -> None:
    refuse_qemu_options(machine, "bochs", but="--icount")
    if machine.memory_mib > MOST_MEMORY_MIB or machine.cpus > _MOST_CPUS:
        raise UsageError(f"--accel bochs has at most {MOST_MEMORY_MIB}M and {_MOST_CPUS} CPUs")


def clock(machine: Machine) -> str:
    return "icount" if machine.icount else "emulated"


def command(machine: Machine, wiring: Wiring) -> list[str]:
    speed = _WHEN_COUNTING if machine.icount else _INSTRUCTIONS_A_SECOND
    ports = (wiring.com1, wiring.com2)
    return pc(machine.iso, wiring.run_disk, ports, machine.cpus, machine.memory_mib, speed)


def pc(
    iso: Path, disk: int, ports: tuple[int, ...], cpus: int, memory_mib: int, speed: int
) -> list[str]:
    """The disk and the serial ports are descriptors, and `speed` is in instructions a second."""
    settings = [
        f"cpu: model=tigerlake, count={cpus}, ips={speed}",
        "cpu: reset_on_triple_fault=0, ignore_bad_msrs=0",
        f"memory: guest={memory_mib}, host={memory_mib}",
        f"romimage: file={packages.BOCHS_BIOS}, options=fastboot",
        f"vgaromimage: file={packages.BOCHS_VGA_BIOS}",
        "display_library: nogui",
        "speaker: enabled=0",
        "clock: sync=none, time0=utc",
        f'ata0-master: type=cdrom, path="{iso}", status=inserted',
        f"ata0-slave: type=disk, mode=flat, path=/dev/fd/{disk}",
        "boot: cdrom",
        *(f"com{n}: enabled=1, mode=term, dev=/dev/fd/{port}" for n, port in enumerate(ports, 1)),
        "info: action=ignore",
        "panic: action=fatal",
    ]
    return [str(bochs.ensure()), "-q", "-f", "/dev/null", *settings]
