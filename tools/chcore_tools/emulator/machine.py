"""What a back end is asked to provide."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

GDB_PORT = 1234


@dataclass(frozen=True)
class Machine:
    iso: Path
    memory_mib: int
    cpus: int
    uefi: bool
    icount: bool
    gdb_port: int | None


@dataclass(frozen=True)
class Wiring:
    """Descriptors that the emulator inherits. None has a name, so a run leaves nothing behind."""

    com1: int  # a connected socket
    com2: int  # likewise
    run_disk: int  # a raw disk image


class Backend(Protocol):
    """A module with these functions."""

    def check(self, machine: Machine) -> None:
        """Raise ToolError if this back end cannot provide the machine here."""

    def clock(self, machine: Machine) -> str:
        """What the guest's time-stamp counter counts, as the boot option `clock` puts it."""

    def command(self, machine: Machine, wiring: Wiring) -> list[str]:
        """The process that is the machine. It ends when the guest powers off or resets."""
