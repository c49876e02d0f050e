"""The small disk that makes one run differ from the next, so that all share one ISO.

boot/grub.cfg looks for it. It is a cpio archive, which GRUB reads as a file system, holding a
script with the boot options and a further archive that becomes the last multiboot module.
"""

from __future__ import annotations

from collections.abc import Mapping

from ..binaries import cpio

# GRUB sends this on both serial ports just before it starts the kernel. Whatever came earlier
# was said by the firmware, not by ChCore.
HANDOVER = b"\x02\x16\x02"

_SERIAL_PORTS = (0x3F8, 0x2F8)
_LEAST_SIZE = 1 << 20  # the BIOS finds no geometry for a smaller disk


def image(
    archive: bytes, boot_options: Mapping[str, str], procmgr: cpio.File | None = None
) -> bytes:
    """`procmgr` replaces the first process, which the kernel does not take from an archive."""
    options = " ".join(f"{key}={value}" for key, value in boot_options.items())
    signals = "; ".join(f"outb {port:#x} {byte}" for port in _SERIAL_PORTS for byte in HANDOVER)
    script = f'set options="{options}"\nfunction hand_over {{ {signals}; }}\n'
    if procmgr:
        script += 'set procmgr="($run)/procmgr.elf"\n'
    disk = cpio.archive(
        {
            "/chcore-run.cfg": cpio.File(script.encode()),
            "/files.cpio": cpio.File(archive),
            **({"/procmgr.elf": procmgr} if procmgr else {}),
        }
    )
    return disk + bytes(-len(disk) % _LEAST_SIZE)
