"""QEMU on Linux's KVM, all of it inside QEMU's emulator: real KVM where the host's will not do.

The outer machine's second and third serial ports carry the inner machine's first and second.
"""

from __future__ import annotations

import dataclasses
import os
import shlex
from pathlib import Path

from ..base.errors import ToolError
from ..binaries import cpio
from ..setup import linux
from . import linux_guest, qemu
from .machine import Machine, Traits, Wiring, refuse_qemu_options

TRAITS = Traits()

_FIRMWARE = ("bios-256k.bin", "kvmvapic.bin")
_FIRMWARE_FOLDERS = ("/usr/share/seabios", "/usr/share/qemu", "/usr/local/share/qemu")
_OWN_MEMORY_MIB = 384  # Linux and the inner QEMU

_SCRIPT = """exec 3<>/dev/ttyS1 4<>/dev/ttyS2
stty raw -echo clocal 115200 <&3
stty raw -echo clocal 115200 <&4
{command}
stty raw <&3
stty raw <&4
"""


def check(machine: Machine) -> None:
    refuse_qemu_options(machine, "nested-kvm")


def clock(machine: Machine) -> str:
    return "emulated"


def _firmware(name: str) -> cpio.File:
    for folder in _FIRMWARE_FOLDERS:
        if Path(folder, name).exists():
            return cpio.File(Path(folder, name).read_bytes())
    raise ToolError(f"cannot find QEMU's firmware {name}")


def initramfs(guest: linux.Linux, machine: Machine, wiring: Wiring, module: str) -> bytes:
    """The files of a Linux that loads this module of KVM's, and runs the machine on it."""
    inner = dataclasses.replace(machine, iso=Path("/chcore.iso"))
    words = qemu.pc(inner, "pipe,path=/dev/ttyS1", "pipe,path=/dev/ttyS2", "/run.img")
    words += ["-accel", "kvm", "-cpu", "host", "-L", "/firmware"]
    files = {
        **linux_guest.host_program(words[0]),
        **{f"/firmware/{name}": _firmware(name) for name in _FIRMWARE},
        "/chcore.iso": cpio.File(machine.iso.read_bytes()),
        "/run.img": cpio.File(Path(f"/dev/fd/{wiring.run_disk}").read_bytes()),
    }
    script = _SCRIPT.format(command=shlex.join(words))
    return linux_guest.initramfs(guest, script, files, [module])


def outer_memory_mib(machine: Machine, archive: bytes) -> int:
    # The archive and its unpacked copy may each take only a part of the memory.
    return machine.memory_mib + _OWN_MEMORY_MIB + 3 * (len(archive) >> 20)


def command(machine: Machine, wiring: Wiring) -> list[str]:
    guest = linux.ensure()
    archive = initramfs(guest, machine, wiring, "kvm-amd")
    with os.fdopen(wiring.scratch, "wb", closefd=False) as file:
        file.write(archive)

    memory = outer_memory_mib(machine, archive)
    initrd = f"/dev/fd/{wiring.scratch}"
    # KVM shares one CPU among all of ChCore's. With two, a boot can hang before its first line.
    outer = linux_guest.command(guest, initrd, "max,-la57", 1, memory, "mitigations=off")
    for name, descriptor in (("com1", wiring.com1), ("com2", wiring.com2)):
        outer += ["-chardev", f"socket,id={name},fd={descriptor}", "-serial", f"chardev:{name}"]
    return outer
