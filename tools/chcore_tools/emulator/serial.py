"""The host's end of a serial port, and what the kernel's last words there mean."""

from __future__ import annotations

import errno
import os
import re
import select
import socket
import tty

from .run_disk import HANDOVER

_REMEMBERED = 16384


def _write_all(descriptor: int, data: bytes) -> None:
    while data:
        select.select([], [descriptor], [])  # our caller may have made it non-blocking
        data = data[os.write(descriptor, data) :]


def _wire(as_terminal: bool) -> tuple[int, int]:
    if not as_terminal:
        ours, theirs = socket.socketpair()
        return ours.detach(), theirs.detach()
    master, slave = os.openpty()
    tty.setraw(slave)
    return master, slave


class Port:
    """Copies what ChCore writes to a descriptor of ours, and drops what the firmware writes."""

    def __init__(self, destination: int, as_terminal: bool = False) -> None:
        ours, theirs = _wire(as_terminal)
        os.set_blocking(ours, False)
        self.host_end, self.guest_end = os.fdopen(ours, "rb", 0), os.fdopen(theirs, "rb", 0)
        self.booted = False
        self.tail = b""
        self._destination = destination

    def fileno(self) -> int:
        return self.host_end.fileno()

    def close(self) -> None:
        self.host_end.close()
        self.guest_end.close()

    def copy(self) -> bool:
        """Handle what has arrived. False once the emulator has gone."""
        try:
            data = os.read(self.fileno(), 65536)
        except BlockingIOError:
            return True
        except OSError as error:
            if error.errno not in (errno.ECONNRESET, errno.EIO):
                raise
            return False
        if not data:
            return False
        if not self.booted:
            earlier, marker, data = (self.tail + data).partition(HANDOVER)
            self.booted = bool(marker)
            self.tail = b"" if marker else earlier
        self.tail = (self.tail + data)[-_REMEMBERED:]
        _write_all(self._destination, data)
        return True

    def send(self, data: bytes) -> bytes:
        """Give the guest as much as it will take now. Returns the rest."""
        try:
            return data[os.write(self.fileno(), data) :]
        except BlockingIOError:
            return data
        except OSError:  # the emulator has gone, as `copy` is about to find
            return b""


def power_off_status(log: bytes) -> int | None:
    match = re.search(rb"chcore: power off, status (-?\d+)\s*\Z", log)
    return int(match[1]) & 0xFF if match else None


def has_last_words(log: bytes) -> bool:
    return bool(re.search(rb"chcore: (power off, status|panic:) .*\n\Z", log))


def panicked(log: bytes) -> bool:
    return b"chcore: panic: " in log
