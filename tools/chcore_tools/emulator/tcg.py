"""QEMU's own CPU emulator: slow, but it enforces protection keys on any host."""

from __future__ import annotations

from . import qemu
from .machine import Machine, Traits, Wiring

TRAITS = Traits()
ICOUNT = ("-icount", "shift=0,sleep=off")
_HURRY = ("-icount", "shift=4,sleep=off")


def check(machine: Machine) -> None:
    """Every machine can be emulated."""


def clock(machine: Machine) -> str:
    return "icount" if machine.icount and not machine.hurries else "emulated"


def command(machine: Machine, wiring: Wiring) -> list[str]:
    counting = [*(_HURRY if machine.hurries else ICOUNT)] if machine.icount else []
    counting += ["-plugin", machine.plugin] if machine.plugin else []
    return [*qemu.command(machine, wiring), "-accel", "tcg", "-cpu", "max", *counting]
