"""Reads the kernel's trace (kernel/uapi/trace.h) out of a stopped machine's memory."""

from __future__ import annotations

import enum
import mmap
import struct
from pathlib import Path
from typing import NamedTuple

from ..base.errors import ToolError

_MAGIC = b"ChCore trace v1\0"
_HEADER = struct.Struct("<16sQQ")
_EVENT = struct.Struct("<QIIHBBi32s")
_PAGE = 4096


class Kind(enum.IntEnum):
    START = 0
    END = 1
    CALL = 2
    RETURN = 3
    MIGRATE = 4
    FAULT = 5


class Event(NamedTuple):
    ns: int
    pid: int
    home_pid: int
    thread: int
    cpu: int
    kind: int
    detail: int
    payload: bytes

    def word(self, number: int) -> int:
        return int.from_bytes(self.payload[8 * number : 8 * number + 8], "little", signed=True)

    def text(self) -> str:
        return self.payload.split(b"\0")[0].decode(errors="replace")


def read(memory_file: Path) -> tuple[list[Event], int]:
    """The events, and how many more did not fit."""
    with memory_file.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as memory:
        for start in range(0, len(memory), _PAGE):
            magic, count, dropped = _HEADER.unpack_from(memory, start)
            if magic == _MAGIC:
                first = start + _HEADER.size
                events = memory[first : first + count * _EVENT.size]
                return [Event(*fields) for fields in _EVENT.iter_unpack(events)], dropped
    raise ToolError("the kernel never started, so there is no trace")
