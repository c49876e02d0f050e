"""A real PC, whose console is at the other end of a serial cable."""

from __future__ import annotations

import os
import re
import select
import termios
import time
import tty
from collections.abc import Iterator
from pathlib import Path

from ..base.errors import STATUS_CRASH, STATUS_TIMEOUT, ToolError, say
from . import serial, silence

_ADVICE = (
    "Check that the PC boots from the stick, with Secure Boot off, and that a null-modem cable "
    "leads to its first serial port. Still waiting."
)
_PROMPT = re.compile(rb"\$ (chcore: [^\n]*\n)*\Z")
_STATUS = re.compile(rb"ended with status (\d+)\r?\n")
_REMEMBERED = 16384


def _open(device: Path) -> int:
    """At 115200 baud, with 8 bits, no parity, one stop bit and no flow control."""
    try:
        port = os.open(device, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
    except PermissionError:
        raise ToolError(f"you may not open {device}; join the group `dialout`") from None
    if not os.isatty(port):
        os.close(port)
        raise ToolError(f"{device} is not a serial port; name one such as /dev/ttyUSB0")
    tty.setraw(port)
    modes = termios.tcgetattr(port)
    modes[tty.IFLAG] = 0
    modes[tty.CFLAG] = termios.CS8 | termios.CREAD | termios.CLOCAL
    modes[tty.ISPEED] = modes[tty.OSPEED] = termios.B115200
    termios.tcsetattr(port, termios.TCSANOW, modes)
    os.set_blocking(port, True)
    return port


def check(device: Path) -> None:
    """Raise ToolError or OSError if this is no serial port that we may use."""
    os.close(_open(device))


def _listen(port: int, watch: silence.Watch, deadline: float) -> bytes:
    while (now := time.monotonic()) < deadline:
        if warning := watch.warning(now):
            say(warning)
        if select.select([port], [], [], min(deadline - now, watch.seconds_left(now)))[0]:
            if data := os.read(port, 4096):
                return data
            raise ToolError("the serial port has gone; was its adapter unplugged?")
    raise ToolError("timed out", STATUS_TIMEOUT)


def converse(device: Path, commands: str, timeout: float) -> Iterator[bytes]:
    """Wait for the PC to boot, type a line of commands, and yield all that it says meanwhile.

    Raises ToolError unless the commands succeed. Nothing is typed before the shell's prompt, since
    firmware may take keys for its own.
    """
    port, tail, has_typed = _open(device), b"", False
    try:
        say(f"listening on {device}; now switch the PC on, or reset it")
        start = time.monotonic()
        watch = silence.Watch(start, _ADVICE)
        while not (ended := _STATUS.search(tail)):
            try:
                data = _listen(port, watch, start + timeout)
            except OSError as error:
                raise ToolError(f"{device} has failed: {error.strerror}") from None
            yield data
            tail = (tail + data)[-_REMEMBERED:]
            watch.hear(time.monotonic(), silence.stage_in(tail))
            if serial.has_last_words(tail):
                raise ToolError("the system stopped before the commands had ended", STATUS_CRASH)
            if watch.is_over and not has_typed and _PROMPT.search(tail):
                os.write(port, os.fsencode(commands) + b"; echo ended with status $?\r")
                has_typed = True
        if status := int(ended[1]):
            raise ToolError(f"the commands ended with status {status}", status)
    finally:
        os.close(port)
