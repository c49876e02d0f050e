"""Where things are. Nothing here depends on the working directory."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def _from_environment(name: str, default: Path) -> Path:
    return Path(os.environ.get(name) or default).resolve()


BUILD = _from_environment("CHCORE_BUILD", ROOT / "build")
DEPS = _from_environment("CHCORE_DEPS", BUILD / "deps")

ISO = BUILD / "chcore.iso"
KERNEL = BUILD / "kernel" / "kernel.elf"
SYSROOT = BUILD / "sysroot"
LIBC = SYSROOT / "lib" / "libc.a"
HOST_TOOLS = BUILD / "host"
