"""What a back end is asked to provide."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from ..base.errors import UsageError

GDB_PORT = 1234
HOST_ADDRESS = "127.0.0.1"
WEB_PORT = 80  # the guest's, where httpd listens


@dataclass(frozen=True)
class Disk:
    descriptor: int  # of a raw image; the emulator inherits it
    read_only: bool


class Forward(NamedTuple):
    """A TCP port of HOST_ADDRESS, and the guest's port to which it leads."""

    host: int
    guest: int


@dataclass(frozen=True)
class Machine:
    iso: Path
    memory_mib: int
    cpus: int
    uefi: bool
    icount: bool
    gdb_port: int | None
    hurries: bool = False  # with `icount`: an instruction takes more than a nanosecond
    disk: Disk | None = None
    ports: tuple[Forward, ...] = ()
    plugin: str | None = None  # for QEMU's emulator to load
    memory_file: Path | None = None  # to hold the machine's memory, for reading afterwards


@dataclass(frozen=True)
class Wiring:
    """Descriptors that the emulator inherits. None has a name, so a run leaves nothing behind."""

    com1: int  # a connected socket, or a terminal if the back end asks for that
    com2: int  # likewise
    run_disk: int  # a raw disk image
    scratch: int  # an empty file, for the back end's own use


@dataclass(frozen=True)
class Traits:
    """How a back end differs from QEMU."""

    packages: str = "run"  # a group of setup/packages.py
    boot_options: tuple[tuple[str, str], ...] = ()  # defaults that the machine needs
    serial_on_terminals: bool = False
    ends_by_itself: bool = True  # otherwise it is ended after the kernel's last words
    if_silent: str = "This host may only be slow or busy."  # for a boot that has gone quiet
    noise: str = "warning:"  # matches the emulator's lines that do not explain a failure


def refuse_qemu_options(machine: Machine, backend: str, but: str = "") -> None:
    asked: dict[str, object] = {"--icount": machine.icount, "--gdb": machine.gdb_port}
    asked |= {"--firmware uefi": machine.uefi, "--disk": machine.disk, "--port": machine.ports}
    asked.pop(but, None)
    for option in filter(asked.get, asked):
        raise UsageError(f"{option} does not work with --accel {backend}; use --accel tcg")


class Backend(Protocol):
    """A module with these members."""

    TRAITS: Traits

    def check(self, machine: Machine) -> None:
        """Raise ToolError if this back end cannot provide the machine here."""

    def clock(self, machine: Machine) -> str:
        """What the guest's time-stamp counter counts, as the boot option `clock` puts it."""

    def command(self, machine: Machine, wiring: Wiring) -> list[str]:
        """The process that is the machine. It ends when the guest powers off or resets."""
