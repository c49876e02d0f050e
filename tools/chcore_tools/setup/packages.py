"""Installs the Debian or Ubuntu packages that a job needs and the machine lacks."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from ..base import process
from ..base.errors import ToolError, say
from . import apt

BOCHS_BIOS = "/usr/share/bochs/BIOS-bochs-latest"
BOCHS_VGA_BIOS = "/usr/share/vgabios/vgabios.bin"

# Each package, with the programs and files for which we want it. On a host without apt, those
# are all that we can look for.
GROUPS: dict[str, dict[str, tuple[str, ...]]] = {
    "compile": {
        "gcc": ("gcc", "gcc-nm"),
        "binutils": ("ld", "ar", "nm", "objcopy", "objdump", "readelf", "strip"),
    },
    "build": {
        "libc6-dev": ("/usr/include/stdio.h",),
        "make": ("make",),
        "cmake": ("cmake",),
        "ninja-build": ("ninja",),
        "tcl": ("tclsh",),
        "python3-venv": (),
        "ca-certificates": (),
        "patch": ("patch",),
        "tar": ("tar",),
        "gzip": ("gzip",),
        "xz-utils": ("xz",),
        "grub-common": ("grub-mkrescue",),
        "grub-pc-bin": ("/usr/lib/grub/i386-pc",),
        "grub-efi-amd64-bin": ("/usr/lib/grub/x86_64-efi",),
        "xorriso": ("xorriso",),
        "mtools": ("mformat", "mcopy"),
    },
    "run": {"qemu-system-x86": ("qemu-system-x86_64",)},
    "bochs": {
        "g++": ("g++",),
        "make": ("make",),
        "patch": ("patch",),
        "xz-utils": ("xz",),
        "bochsbios": (BOCHS_BIOS,),
        "vgabios": (BOCHS_VGA_BIOS,),
    },
    "uefi": {"ovmf": ("/usr/share/ovmf/OVMF.fd",)},
    "model": {"spin": ("spin",)},
    "eval": {"e2fsprogs": ("mke2fs",)},
    "clients": {"curl": ("curl",), "apache2-utils": ("ab",)},
    "ports": {
        "libc6-dev": ("/usr/include/stdio.h",),
        "make": ("make",),
        "patch": ("patch",),
        "bzip2": ("bzip2",),
        "xz-utils": ("xz",),
    },
    "port-clients": {
        "redis-tools": ("redis-cli", "redis-benchmark"),
        "libmemcached-tools": ("memccapable",),
        "busybox": ("busybox",),
    },
    "porting": {"autoconf": ("autoconf",)},
    "debug": {"gdb": ("gdb",)},
    "git": {"git": ("git",)},
    "lint": {name: (name,) for name in ("clang-format", "clang-tidy", "shellcheck")},
    "chroot": {"debootstrap": ("debootstrap",), "debian-archive-keyring": ()},
}
GROUPS["nested-intel"] = {
    **GROUPS["run"],
    **GROUPS["bochs"],
    **{name: GROUPS["build"][name] for name in ("grub-common", "grub-pc-bin", "xorriso")},
}

PROVIDERS = {
    need: package for group in GROUPS.values() for package, needs in group.items() for need in needs
}


def lack_of(program: str) -> str:
    return f"{program} is not on the PATH; install the package {PROVIDERS[program]}"


def _which(program: str) -> str | None:
    return shutil.which(program) or shutil.which(program, path="/usr/sbin:/sbin")


def find(program: str) -> str:
    """For a program that we do not start as our own child, whose absence would be obscure."""
    found = _which(program)
    if not found:
        raise ToolError(lack_of(program))
    return found


def has_apt() -> bool:
    return bool(shutil.which("apt-get") and shutil.which("dpkg-query"))


def lacking(group: str) -> list[str]:
    """The group's programs and files that are not there."""
    needs = (need for needs in GROUPS[group].values() for need in needs)
    return [need for need in needs if not (Path(need).exists() if "/" in need else _which(need))]


def absent(wanted: list[str]) -> list[str]:
    """The packages that are not installed. This needs dpkg."""
    if not wanted:
        return []
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *wanted]
    listing = process.attempt(query).splitlines()
    return [name for name in wanted if f"{name} installed" not in listing]


def ensure(groups: Iterable[str]) -> None:
    """Without apt nothing is installed; a missing tool is named when it is used."""
    wanted = dict.fromkeys(name for group in groups for name in GROUPS[group])
    missing = absent(list(wanted)) if has_apt() else []
    if not missing:
        return
    names = " ".join(missing)
    advice = f"as root, run: apt-get install {names}"
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if sudo and not shutil.which("sudo"):
        raise ToolError(f"packages are missing and there is no sudo; {advice}")
    say(f"installing missing packages{' with sudo' if sudo else ''}: {names}")
    apt_get = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]
    # One unreachable source fails the update, yet the packages may well come from another.
    update = process.attempt([*apt_get, "update"])
    install = [*apt_get, "-o", "DPkg::Lock::Timeout=300", "install", "-y"]
    result = subprocess.run(
        [*install, "--no-install-recommends", *missing],
        stdout=sys.stderr,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        check=False,
    )
    if result.returncode != 0:
        cause = process.cause(result.stderr) + apt.update_failure(update)
        raise ToolError(f"apt-get could not install the packages: {cause}; {advice}")
