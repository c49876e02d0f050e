"""Where things are. Nothing here depends on the working directory.

An installed SDK has the layout of a built checkout, so most of these are the same in both.
"""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def _from_environment(name: str, default: Path) -> Path:
    return Path(os.environ.get(name) or default).resolve()


# Only an SDK has this file. It names the checkout, as the debugging information does.
SDK_MARK = ROOT / "built-in.txt"
IS_SDK = SDK_MARK.exists()
BUILT_IN = Path(os.fsdecode(SDK_MARK.read_bytes().removesuffix(b"\n"))) if IS_SDK else ROOT
# Where an SDK has what a checkout keeps in DEPS.
SDK_NEWLIB = ROOT / "build" / "newlib"
SDK_PYTHON = ROOT / "build" / "python"

_USER_CACHE = _from_environment("XDG_CACHE_HOME", Path(os.path.expanduser("~/.cache")))
BUILD = ROOT / "build" if IS_SDK else _from_environment("CHCORE_BUILD", ROOT / "build")
DEPS = _from_environment("CHCORE_DEPS", _USER_CACHE / "chcore" if IS_SDK else BUILD / "deps")

ISO = BUILD / "chcore.iso"
KERNEL = BUILD / "kernel" / "kernel.elf"
SYSROOT = BUILD / "sysroot"
LIBC = SYSROOT / "lib" / "libc.a"
HOST_TOOLS = BUILD / "host"
IMAGE_MANIFEST = BUILD / "image-files.txt"
TOOL = ROOT / "tools" / "chcore"
TOOLCHAIN_FILE = ROOT / "tools" / "cmake" / "toolchain.cmake"
