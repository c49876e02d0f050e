"""The user's terminal as the guest's console."""

from __future__ import annotations

import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_ESCAPE = 0x01  # Ctrl-A, as in QEMU


@contextmanager
def raw(descriptor: int) -> Iterator[None]:
    """Pass every key on as it is typed, Ctrl-C included."""
    saved = termios.tcgetattr(descriptor)
    try:
        tty.setraw(descriptor, termios.TCSANOW)
        yield
    finally:
        with suppress(termios.error):  # the terminal may have hung up
            termios.tcsetattr(descriptor, termios.TCSADRAIN, saved)


class Keyboard:
    """Watches what is typed for Ctrl-A x. Ctrl-A before any other key reaches the guest."""

    def __init__(self) -> None:
        self.quit = False
        self._escaped = False

    def filter(self, typed: bytes) -> bytes:
        passed = bytearray()
        for key in typed:
            if not self._escaped and key == _ESCAPE:
                self._escaped = True
                continue
            if self._escaped and key in b"xX":
                self.quit = True
                break
            if self._escaped and key != _ESCAPE:
                passed.append(_ESCAPE)
            passed.append(key)
            self._escaped = False
        return bytes(passed)
