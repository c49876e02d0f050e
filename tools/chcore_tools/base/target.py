"""How code for ChCore's processes is compiled and linked.

This is the only statement of these flags: newlib's build, CMake and `chcore cc` all read it.
"""

from __future__ import annotations

from pathlib import Path

from . import paths, process

COMPILER = "gcc"
MACHINE = "x86_64-elf"  # as configure scripts know it
LIBC_PREFIX = "__chcore_"  # of the C library's symbols; whatever prints one leaves it out

# The host's compiler, told that the target is not Linux. Some distributions turn the stack
# protector (which needs FS), fortification and CET on by default, so each is turned off by name.
ABI_FLAGS = (
    "-nostdinc",
    "-fPIE",
    "-mno-red-zone",
    "-fno-stack-protector",
    "-fstack-clash-protection",
    "-fcf-protection=none",
    "-fno-omit-frame-pointer",
    "-fno-asynchronous-unwind-tables",
    "-ffunction-sections",
    "-fdata-sections",
    "-U_FORTIFY_SOURCE",
    *(f"-U{name}" for name in ("linux", "__linux", "__linux__", "__gnu_linux__")),
    *(f"-U{name}" for name in ("unix", "__unix", "__unix__")),
    "-D__chcore__",
    "-D__DYNAMIC_REENT__",
)

# A gate wipes each vector register that the program's code can write. These flags leave gcc two,
# which is enough to copy memory at full speed. Arguments still go where the ABI says.
TWO_XMM_FLAGS = tuple(f"-ffixed-xmm{number}" for number in range(2, 16))

# With separate-code no data shares a page with code, so data is never executable. Only libc
# calls `main`, and libc comes last, so without --undefined no archive would be searched for it.
LINK_FLAGS = (
    "-nostdlib",
    "-static-pie",
    "-Wl,-z,text,-z,separate-code,-z,noexecstack,-z,norelro,-z,max-page-size=4096",
    "-Wl,--gc-sections,--build-id=none,--require-defined=_start,--undefined=main",
)
PARTIAL_LINK_FLAGS = ("-r", "-nostdlib", "-Wl,-z,noexecstack")

# Every program is static already, and libc holds the threads. gcc takes these to mean glibc.
REDUNDANT_FLAGS = ("-static", "-static-pie", "-pie", "-pthread", "-rdynamic")
PARTS_OF_LIBC = ("c", "m", "pthread", "rt", "dl", "util", "crypt", "gcc")


def compiler_headers() -> Path:
    return Path(process.output([COMPILER, "-print-file-name=include"]).strip())


def own_headers() -> list[Path]:
    """libc's overlay, and a folder that holds `uapi` and nothing else of the kernel."""
    return [paths.ROOT / "libc" / "include", paths.SYSROOT / "include"]


def system_headers(newlib: Path) -> list[Path]:
    return [compiler_headers(), newlib / "include"]
