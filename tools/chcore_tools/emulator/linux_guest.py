"""A throw-away Linux under QEMU's emulator: it runs one script from memory and powers off.

The script's output goes to the first serial port, and from there to QEMU's standard output.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..base import process
from ..binaries import cpio
from ..setup import packages
from ..setup.linux import Linux

_PROLOGUE = """#!/bin/busybox sh
/bin/busybox mkdir -p /dev /proc /sys /tmp
/bin/busybox mount -t devtmpfs dev /dev
/bin/busybox mount -t proc proc /proc
/bin/busybox mount -t sysfs sys /sys
/bin/busybox --install -s /bin
export PATH=/bin:/usr/bin
exec </dev/null >/dev/ttyS0 2>&1
"""

# An emulator's timing is too uneven for the kernel's checks of its timers.
COMMAND_LINE = "console=ttyS0 loglevel=0 panic=-1 no_timer_check tsc=reliable cryptomgr.notests"


def host_program(name: str) -> dict[str, cpio.File]:
    """A program of the host's and its shared libraries, at the paths where they expect to be."""
    program = packages.find(name)
    libraries = re.findall(r"(/\S+) \(0x", process.output(["ldd", program]))
    places = {f"/usr/bin/{name}": program, **{path: path for path in libraries}}
    return {guest: cpio.File(Path(host).read_bytes(), True) for guest, host in places.items()}


def initramfs(
    linux: Linux,
    script: str,
    files: Mapping[str, cpio.File],
    modules: Iterable[str] = (),
    folders: Iterable[str] = (),
) -> bytes:
    """The whole root file system. The modules are loaded before the script starts.

    A module's name may be followed by a space and its parameters.
    """
    wanted = dict(module.partition(" ")[::2] for module in modules)
    drivers = linux.modules(*wanted)
    loading = "".join(f"insmod /modules/{name}.ko {wanted.get(name, '')}\n" for name in drivers)
    # Setting a port's mode waits until it has sent everything.
    init = f"{_PROLOGUE}{loading}{script}\nstty -F /dev/ttyS0 raw\npoweroff -f\n"
    return cpio.archive(
        {
            **files,
            **{f"/modules/{name}.ko": cpio.File(data) for name, data in drivers.items()},
            "/bin/busybox": cpio.File(linux.busybox.read_bytes(), True),
            "/init": cpio.File(init.encode(), True),
        },
        folders,
    )


def command(
    linux: Linux,
    initrd: str,
    cpu: str,
    cpus: int,
    memory_mib: int,
    kernel_options: str = "",
    accel: str = "tcg",
) -> list[str]:
    return [
        *("qemu-system-x86_64", "-nodefaults", "-no-user-config", "-no-reboot"),
        *("-machine", "q35", "-accel", accel, "-cpu", cpu, "-display", "none"),
        *("-smp", str(cpus), "-m", f"{memory_mib}M", "-serial", "stdio"),
        *("-kernel", str(linux.kernel), "-initrd", initrd),
        *("-append", f"{COMMAND_LINE} {kernel_options}"),
    ]
