"""The small disk that makes one run differ from the next, so that all share one ISO.

boot/grub.cfg looks for it. It is a cpio archive, which GRUB reads as a file system, holding a
script with the boot options and a further archive that becomes the last multiboot module.
"""

from __future__ import annotations

import tempfile
from collections.abc import Mapping
from pathlib import Path

from ..base import process
from ..base.errors import ToolError, UsageError
from ..binaries import cpio, flat

# GRUB sends this on both serial ports just before it starts the kernel. Whatever came earlier
# was said by the firmware, not by ChCore.
HANDOVER = b"\x02\x16\x02"
# And this as soon as it has found the disk.
LOADING = b"\x17\x17"

_SERIAL_PORTS = (0x3F8, 0x2F8)
_LEAST_SIZE = 1 << 20  # the BIOS finds no geometry for a smaller disk
_MULTIBOOT2_MAGIC = (0xE85250D6).to_bytes(4, "little")
_MULTIBOOT2_SEARCH = 32768  # how far into a kernel GRUB looks for that


def _laid_out(procmgr: cpio.File) -> cpio.File:
    with tempfile.NamedTemporaryFile() as copy:
        Path(copy.name).write_bytes(procmgr.data)
        try:
            return cpio.File(flat.lay_out(Path(copy.name)))
        except ToolError as error:
            raise UsageError(str(error).replace(copy.name, "the added /bin/procmgr")) from None


def read_kernel(path: Path) -> bytes:
    """Without its debugging sections, which GRUB would load too."""
    if not path.is_file():
        raise UsageError(f"--kernel: {path} is not a file")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "kernel")
        try:
            process.output(["strip", "--strip-debug", "-o", copy, path.absolute()])
        except ToolError as error:
            raise UsageError(f"--kernel: {error}") from None
        kernel = copy.read_bytes()
    if _MULTIBOOT2_MAGIC not in kernel[:_MULTIBOOT2_SEARCH]:
        raise UsageError(f"--kernel: {path} is not a kernel, since it has no multiboot2 header")
    return kernel


def _sending(marker: bytes) -> str:
    return "; ".join(f"outb {port:#x} {byte}" for port in _SERIAL_PORTS for byte in marker)


def image(
    archive: bytes,
    boot_options: Mapping[str, str],
    procmgr: cpio.File | None = None,
    kernel: bytes | None = None,
) -> bytes:
    """`procmgr` replaces the first process, which the kernel does not take from an archive."""
    options = " ".join(f"{key}={value}" for key, value in boot_options.items())
    script = f'{_sending(LOADING)}\nset options="{options}"\n'
    script += f"function hand_over {{ {_sending(HANDOVER)}; }}\n"
    if procmgr:
        script += 'set procmgr="($run)/procmgr.bin"\n'
    if kernel:
        script += 'set own_kernel="($run)/kernel.elf"\n'
    disk = cpio.archive(
        {
            "/chcore-run.cfg": cpio.File(script.encode()),
            "/files.cpio": cpio.File(archive),
            **({"/procmgr.bin": _laid_out(procmgr)} if procmgr else {}),
            **({"/kernel.elf": cpio.File(kernel)} if kernel else {}),
        }
    )
    return disk + bytes(-len(disk) % _LEAST_SIZE)
