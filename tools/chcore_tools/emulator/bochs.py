"""Bochs as an Intel CPU: the one emulator that has VMX. tools/patches/bochs says what we mend."""

from __future__ import annotations

from ..base.errors import UsageError
from ..setup import bochs, packages
from .machine import Machine, Traits, Wiring, refuse_qemu_options

TRAITS = Traits(
    packages="bochs",
    serial_on_terminals=True,
    ends_by_itself=False,
    # Its banner, the frame around its last message, and its name for a triple fault.
    noise=r"^=+$|^ +(Bochs x86|Built from|Timestamp|Compiled)|^\d+[ie]\[|^Bochs is exiting|3rd \(",
)

_MOST_MEMORY_MIB = 2048
_MOST_CPUS = 8
_INSTRUCTIONS_A_SECOND = 50_000_000  # about its real speed, so that the guest's seconds are too
_WHEN_COUNTING = 200_000_000  # fewer timer interrupts then fall into a measurement


def check(machine: Machine) -> None:
    refuse_qemu_options(machine, "bochs", but="--icount")
    if machine.memory_mib > _MOST_MEMORY_MIB or machine.cpus > _MOST_CPUS:
        raise UsageError(f"--accel bochs has at most {_MOST_MEMORY_MIB}M and {_MOST_CPUS} CPUs")


def clock(machine: Machine) -> str:
    return "icount" if machine.icount else "emulated"


def command(machine: Machine, wiring: Wiring) -> list[str]:
    speed = _WHEN_COUNTING if machine.icount else _INSTRUCTIONS_A_SECOND
    return [
        *pc(str(machine.iso), machine.cpus, machine.memory_mib, speed),
        f"ata0-slave: type=disk, mode=flat, path=/dev/fd/{wiring.run_disk}",
        serial_port(1, wiring.com1),
        serial_port(2, wiring.com2),
    ]


def serial_port(number: int, terminal: int) -> str:
    return f"com{number}: enabled=1, mode=term, dev=/dev/fd/{terminal}"


def pc(iso: str, cpus: int, memory_mib: int, speed: int) -> list[str]:
    """A command to which further settings can be added. `speed` is in instructions a second."""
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
        "boot: cdrom",
        "info: action=ignore",
        "error: action=ignore",  # these are the guest's faults and VM exits
        "panic: action=fatal",
    ]
    return [str(bochs.ensure()), "-q", "-f", "/dev/null", *settings]
