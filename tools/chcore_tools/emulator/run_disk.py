"""The small disk that makes one run differ from the next, so that all share one ISO.

boot/grub.cfg looks for it. It is a cpio archive, which GRUB reads as a file system, holding a
script with the boot options and a further archive that becomes the last multiboot module.
"""

from __future__ import annotations

import tempfile
from collections.abc import Mapping
from pathlib import Path

from ..base.errors import ToolError, UsageError
from ..binaries import cpio, flat

# GRUB sends this on both serial ports just before it starts the kernel. Whatever came earlier
# was said by the firmware, not by ChCore.
HANDOVER = b"\x02\x16\x02"
# And this as soon as it has found the disk.
LOADING = b"\x17\x17"

_SERIAL_PORTS = (0x3F8, 0x2F8)
_LEAST_SIZE = 1 << 20  # the BIOS finds no geometry for a smaller disk


def _laid_out(procmgr: cpio.File) -> cpio.File:
    with tempfile.NamedTemporaryFile() as copy:
        Path(copy.name).write_bytes(procmgr.data)
        try:
            return cpio.File(flat.lay_out(Path(copy.name)))
        except ToolError as error:
            raise UsageError(str(error).replace(copy.name, "the added /bin/procmgr")) from None


def _sending(marker: bytes) -> str:
    return "; ".join(f"outb {port:#x} {byte}" for port in _SERIAL_PORTS for byte in marker)


def image(
    archive: bytes, boot_options: Mapping[str, str], procmgr: cpio.File | None = None
) -> bytes:
    """`procmgr` replaces the first process, which the kernel does not take from an archive."""
    options = " ".join(f"{key}={value}" for key, value in boot_options.items())
    script = f'{_sending(LOADING)}\nset options="{options}"\n'
    script += f"function hand_over {{ {_sending(HANDOVER)}; }}\n"
    if procmgr:
        script += 'set procmgr="($run)/procmgr.bin"\n'
    disk = cpio.archive(
        {
            "/chcore-run.cfg": cpio.File(script.encode()),
            "/files.cpio": cpio.File(archive),
            **({"/procmgr.bin": _laid_out(procmgr)} if procmgr else {}),
        }
    )
    return disk + bytes(-len(disk) % _LEAST_SIZE)
