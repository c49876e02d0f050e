"""Ends a run early without losing what the guest has yet to write to its disk.

With the boot option below, any byte on the second serial port makes the guest sync and power off.
The console would not do, since input that no program reads can block it.
"""

from __future__ import annotations

import os
import select
import time
from contextlib import suppress

from . import serial, terminal

BOOT_OPTION = {"power": "com2"}
PATIENCE_SECONDS = 70  # a little more than procmgr gives `fs`

_CTRL_D = b"\x04"  # on a console, it ends a read and is not echoed
_REPEAT_SECONDS = 0.5  # a byte that comes before the kernel has set the port up is dropped


def _insists(keys: int, keyboard: terminal.Keyboard) -> bool | None:
    """Whether the user has typed Ctrl-A x again. None if the terminal has gone."""
    try:
        typed = os.read(keys, 4096)
    except OSError:
        return None
    keyboard.filter(typed)
    return keyboard.quit if typed else None


def ask_off(other: serial.Port, asked: serial.Port, seconds: float, keys: int | None) -> None:
    """Sends bytes to `asked`, and carries both ports' output until the machine ends.

    `keys` is the terminal's descriptor, if any.
    """
    deadline = time.monotonic() + seconds
    ports, keyboard = [other, asked], terminal.Keyboard()
    while ports and time.monotonic() < deadline:
        asked.send(_CTRL_D)
        readers = [port.fileno() for port in ports] + ([] if keys is None else [keys])
        readable, _, _ = select.select(readers, [], [], _REPEAT_SECONDS)
        for port in [port for port in ports if port.fileno() in readable]:
            with suppress(OSError):  # whoever read our output may have gone
                if not port.copy():
                    ports.remove(port)
        if keys is not None and keys in readable:
            insists = _insists(keys, keyboard)
            if insists:
                break
            keys = None if insists is None else keys
