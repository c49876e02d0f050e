"""Lets many clients connect to `--port` at once.

QEMU's user network listens with a backlog of one, and has no option for it, so in a burst Linux
drops connection requests and each client waits a second or more to try again. Calling listen()
again on the same socket changes the backlog, and a parent may borrow its child's descriptor for
that. Where Linux does not allow it, bursts are slower and nothing else changes.
"""

from __future__ import annotations

import ctypes
import os
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path

from .machine import HOST_ADDRESS

_SYS_PIDFD_GETFD = 438
_TRIES, _PAUSE_SECONDS = 600, 0.05


def _widen_if_listener(child: int, number: int, port: int) -> bool:
    borrowed = ctypes.CDLL(None).syscall(_SYS_PIDFD_GETFD, child, number, 0)
    if borrowed < 0:
        return False
    try:
        candidate = socket.socket(fileno=borrowed)
    except OSError:
        os.close(borrowed)
        return False
    with candidate:
        listens = candidate.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN)
        if not listens or candidate.getsockname() != (HOST_ADDRESS, port):
            return False
        candidate.listen(socket.SOMAXCONN)
        return True


def _widen(child: int, pid: int, port: int) -> None:
    with suppress(OSError):  # the emulator has ended
        for _ in range(_TRIES):
            time.sleep(_PAUSE_SECONDS)
            numbers = [int(path.name) for path in Path(f"/proc/{pid}/fd").iterdir()]
            if any(_widen_if_listener(child, number, port) for number in numbers):
                break
    os.close(child)


def widen(emulator_pid: int, port: int) -> None:
    """In the background, as soon as the emulator listens."""
    with suppress(OSError):
        arguments = (os.pidfd_open(emulator_pid), emulator_pid, port)
        threading.Thread(target=_widen, args=arguments, daemon=True).start()
