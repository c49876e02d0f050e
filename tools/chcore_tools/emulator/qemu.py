"""The PC that QEMU provides, whatever runs its CPU. It has no display."""

from __future__ import annotations

from pathlib import Path

from ..base.errors import ToolError
from .machine import HOST_ADDRESS, Disk, Forward, Machine, Wiring

_GUEST_ADDRESS = "10.0.2.15"  # as in servers/tcpip/device.c
_OVMF = ("/usr/share/ovmf/OVMF.fd", "/usr/share/qemu/OVMF.fd")


def _firmware() -> str:
    for path in _OVMF:
        if Path(path).exists():
            return path
    raise ToolError(f"UEFI needs the OVMF firmware, and there is no {_OVMF[0]}")


def _disk(disk: Disk) -> tuple[str, ...]:
    # With cache=writeback a flush is an fdatasync. By default a full host disk would pause QEMU.
    drive = "if=none,id=data,format=raw,cache=writeback,werror=report,rerror=report"
    access = "on" if disk.read_only else "off"
    return (
        *("-drive", f"{drive},readonly={access},file=/dev/fd/{disk.descriptor}"),
        *("-device", "virtio-blk-pci,drive=data,disable-legacy=on"),
    )


def _network(ports: tuple[Forward, ...]) -> tuple[str, ...]:
    # With restrict=on, nothing that the guest sends leaves QEMU but on a forwarded connection.
    rules = (f"hostfwd=tcp:{HOST_ADDRESS}:{host}-{_GUEST_ADDRESS}:{guest}" for host, guest in ports)
    return (
        *("-netdev", f"user,id=net,restrict=on,ipv6=off,{','.join(rules)}"),
        *("-device", "virtio-net-pci,netdev=net,disable-legacy=on,romfile="),
    )


def command(machine: Machine, wiring: Wiring) -> list[str]:
    com1, com2 = f"socket,fd={wiring.com1}", f"socket,fd={wiring.com2}"
    return pc(machine, com1, com2, f"/dev/fd/{wiring.run_disk}")


def pc(machine: Machine, com1: str, com2: str, run_disk: str) -> list[str]:
    """The serial ports are given as QEMU's character devices, and the disk as a path."""
    iso = str(machine.iso).replace(",", ",,")
    options: list[tuple[str, ...]] = [
        ("-machine", "q35"),
        ("-m", f"{machine.memory_mib}M"),
        ("-smp", str(machine.cpus)),
        ("-display", "none"),
        ("-chardev", f"{com1},id=com1"),
        ("-chardev", f"{com2},id=com2"),
        ("-serial", "chardev:com1"),
        ("-serial", "chardev:com2"),
        ("-device", "isa-debug-exit,iobase=0xf4,iosize=4"),
        ("-drive", f"if=none,id=cd,format=raw,media=cdrom,file={iso}"),
        ("-device", "ide-cd,drive=cd,bus=ide.0,bootindex=0"),
        ("-drive", f"if=none,id=run,format=raw,file.locking=off,file={run_disk}"),
        # OVMF connects only the disks that are in the boot order.
        ("-device", "ide-hd,drive=run,bus=ide.1,bootindex=1"),
    ]
    if machine.memory_file:
        file = str(machine.memory_file).replace(",", ",,")
        memory = f"memory-backend-file,id=ram,size={machine.memory_mib}M,share=on,mem-path={file}"
        options.append(("-object", memory, "-machine", "memory-backend=ram"))
    if machine.disk:
        options.append(_disk(machine.disk))
    if machine.ports:
        options.append(_network(machine.ports))
    if machine.uefi:
        # Without a video card, GRUB would write a complaint to the guest's console.
        options.append(("-bios", _firmware(), "-device", "VGA,romfile="))
    if machine.gdb_port:
        options.append(("-S", "-gdb", f"tcp:{HOST_ADDRESS}:{machine.gdb_port}"))
    words = [word for option in options for word in option]
    return ["qemu-system-x86_64", "-nodefaults", "-no-user-config", "-no-reboot", *words]
