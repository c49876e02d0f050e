"""Installs the Debian or Ubuntu packages that a job needs and the machine lacks."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable

from ..base.errors import ToolError, say

GROUPS = {
    "build": (
        *("gcc", "libc6-dev", "binutils", "make", "cmake", "ninja-build", "tcl"),
        *("python3-venv", "ca-certificates", "dpkg-dev", "patch", "xz-utils", "libzycore-dev"),
        *("grub-common", "grub-pc-bin", "grub-efi-amd64-bin", "xorriso", "mtools"),
    ),
    "compile": ("gcc", "binutils"),
    "run": ("qemu-system-x86",),
    "bochs": ("bochs", "bochs-term", "bochsbios", "vgabios"),
    "uefi": ("ovmf",),
    "model": ("spin",),
    "eval": ("e2fsprogs",),
    "clients": ("curl", "apache2-utils"),
    "porting": ("autoconf",),
    "debug": ("gdb",),
    "lint": ("clang-format", "clang-tidy", "shellcheck", "git"),
}

# The package of each program that the tool starts, for the message when one is not there.
PROVIDERS = {
    **{name: name for name in ("gcc", "make", "cmake", "gdb", "bochs", "tar", *GROUPS["lint"])},
    **dict.fromkeys(("objdump", "nm", "ar", "strip"), "binutils"),
    "dpkg-source": "dpkg-dev",
    "gcc-nm": "gcc",
    "grub-mkrescue": "grub-common",
    "mke2fs": "e2fsprogs",
    "ninja": "ninja-build",
    "qemu-system-x86_64": "qemu-system-x86",
}


def lack_of(program: str) -> str:
    return f"{program} is not on the PATH; install the package {PROVIDERS[program]}"


def find(program: str) -> str:
    """For a program that we do not start as our own child, whose absence would be obscure."""
    found = shutil.which(program) or shutil.which(program, path="/usr/sbin:/sbin")
    if not found:
        raise ToolError(lack_of(program))
    return found


def absent(wanted: list[str]) -> list[str]:
    """Those that are not installed. This needs dpkg."""
    if not wanted:
        return []
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *wanted]
    listing = subprocess.run(query, capture_output=True, text=True, check=False).stdout
    return [name for name in wanted if f"{name} installed" not in listing.splitlines()]


def ensure(groups: Iterable[str]) -> None:
    """Without dpkg there is no telling what is installed; a missing tool is named when used."""
    if not shutil.which("dpkg-query"):
        return
    missing = absent([name for group in groups for name in GROUPS[group]])
    if not missing:
        return
    names = " ".join(missing)
    advice = f"as root, run: apt-get install {names}"
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if sudo and not shutil.which("sudo"):
        raise ToolError(f"packages are missing and there is no sudo; {advice}")
    say(f"installing missing packages{' with sudo' if sudo else ''}: {names}")
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]
    # One unreachable source fails the update, yet the packages may well come from another.
    subprocess.run([*apt, "update"], stdout=sys.stderr, check=False)
    install = [*apt, "-o", "DPkg::Lock::Timeout=300", "install", "-y", "--no-install-recommends"]
    if subprocess.run([*install, *missing], stdout=sys.stderr, check=False).returncode != 0:
        raise ToolError(f"apt-get could not install the packages; {advice}")
