"""Lays a program out as the first process, so that the kernel needs no ELF reader.

The result is the entry point, a list of pieces of memory, and their bytes. The other half is
`struct flat_program`, in kernel/init/first_process.c.
"""

from __future__ import annotations

import struct
from pathlib import Path

from ..base.errors import ToolError
from . import elf

_PAGE = 4096
_IMAGE_LIMIT = 1 << 30
_VM_READ, _VM_WRITE, _VM_EXECUTE = 1, 2, 4
_ENTRY = struct.Struct("<Q")
_PIECE = struct.Struct("<4I")  # address, size, offset and flags


def lay_out(program: Path) -> bytes:
    entry, segments = elf.entry_and_segments(program)
    if not segments or any(segment.address + segment.size > _IMAGE_LIMIT for segment in segments):
        raise ToolError(f"{program} is not a program for ChCore, so it cannot be the first process")
    # A segment has at most two pieces, and an empty piece ends the list.
    head_size = _ENTRY.size + (2 * len(segments) + 1) * _PIECE.size
    head, body = _ENTRY.pack(entry), b""
    for segment in segments:
        flags = _VM_READ | segment.is_writable * _VM_WRITE
        start = zeros = segment.address - segment.address % _PAGE
        if segment.data:
            data = bytes(segment.address - start) + segment.data
            offset = head_size + len(body)
            head += _PIECE.pack(start, len(data), offset, flags | segment.is_code * _VM_EXECUTE)
            body += data
            zeros += len(data) + -len(data) % _PAGE
        if segment.size and (rest := segment.address + segment.size - zeros) > 0:
            head += _PIECE.pack(zeros, rest, 0, flags)
    return head.ljust(head_size, b"\0") + body
