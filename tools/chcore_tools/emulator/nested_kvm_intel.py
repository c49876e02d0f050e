"""QEMU on Linux's kvm-intel, all of it inside Bochs, so that KVM's nested VMX judges our VMCS."""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path

from ..base import process
from ..base.errors import UsageError
from ..setup import linux
from . import bochs, linux_guest, nested_kvm
from .machine import Machine, Traits, Wiring, refuse_qemu_options

TRAITS = Traits(
    packages="nested-intel",
    serial_on_terminals=True,
    if_silent="Linux has to boot inside Bochs first, which takes about a minute.",
    noise=f"{nested_kvm.TRAITS.noise}|{bochs.TRAITS.noise}|soft power off",
)

_MOST_MEMORY_MIB = 1024
# Far above Bochs's real speed, so that the same work meets fewer timer ticks, each costly to KVM.
_INSTRUCTIONS_A_SECOND = 500_000_000
# Linux would otherwise believe CPUID, which gives the speed of a real Tiger Lake.
_KERNEL_OPTIONS = f"mitigations=off tsc_early_khz={_INSTRUCTIONS_A_SECOND // 1000}"
# Bochs refuses KVM's posted interrupts, and ChCore's monitor does not ask for a virtual APIC.
_MODULE = "kvm_intel enable_apicv=0 dump_invalid_vmcs=1"
_MSRS = Path(__file__).with_name("linux.msrs")
_GRUB_MODULES = "normal linux boot"


def check(machine: Machine) -> None:
    refuse_qemu_options(machine, "nested-kvm-intel")
    if machine.memory_mib > _MOST_MEMORY_MIB:
        raise UsageError(f"--accel nested-kvm-intel has at most {_MOST_MEMORY_MIB}M")


def clock(machine: Machine) -> str:
    return "emulated"


def _write_iso(descriptor: int, kernel: Path, initramfs: bytes) -> None:
    """Bochs cannot load Linux by itself, as QEMU can."""
    with tempfile.TemporaryDirectory() as folder:
        tree, iso = Path(folder, "tree"), Path(folder, "linux.iso")
        (tree / "boot" / "grub").mkdir(parents=True)
        shutil.copyfile(kernel, tree / "vmlinuz")
        (tree / "initrd").write_bytes(initramfs)
        (tree / "boot" / "grub" / "grub.cfg").write_text(
            f"linux /vmlinuz {linux_guest.COMMAND_LINE} {_KERNEL_OPTIONS}\ninitrd /initrd\nboot\n"
        )
        contents = [f"--modules={_GRUB_MODULES}", f"--install-modules={_GRUB_MODULES}"]
        contents += ["--fonts=", "--locales=", "--themes=", "-d", "/usr/lib/grub/i386-pc"]
        process.output(["grub-mkrescue", *contents, "-o", iso, tree])
        with os.fdopen(descriptor, "wb", closefd=False) as file:
            file.write(iso.read_bytes())


def command(machine: Machine, wiring: Wiring) -> list[str]:
    guest = linux.ensure()
    initramfs = nested_kvm.initramfs(guest, machine, wiring, _MODULE)
    _write_iso(wiring.scratch, guest.kernel, initramfs)
    memory = nested_kvm.outer_memory_mib(machine, initramfs)
    return [
        *bochs.pc(f"/dev/fd/{wiring.scratch}", 1, memory, _INSTRUCTIONS_A_SECOND),
        f'cpu: ignore_bad_msrs=1, msrs="{_MSRS}"',
        "com1: enabled=1, mode=file, dev=/dev/stdout",
        bochs.serial_port(2, wiring.com1),
        bochs.serial_port(3, wiring.com2),
    ]
