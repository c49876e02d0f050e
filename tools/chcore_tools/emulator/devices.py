"""The host's side of `--disk` and `--port`, checked before anything boots."""

from __future__ import annotations

import errno
import fcntl
import os
import socket
import stat
import time
from pathlib import Path

from ..base.errors import ToolError
from .machine import HOST_ADDRESS, WEB_PORT, Disk, Forward

_USUAL_PORT = 8080
_LOCK_PATIENCE_SECONDS = 1.0  # an emulator that was just killed takes a moment to let go


def _open_image(path: Path) -> Disk:
    try:
        return Disk(os.open(path, os.O_RDWR | os.O_NONBLOCK), read_only=False)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
    return Disk(os.open(path, os.O_RDONLY | os.O_NONBLOCK), read_only=True)


def _lock(disk: Disk) -> bool:
    kind = fcntl.LOCK_SH if disk.read_only else fcntl.LOCK_EX
    deadline = time.monotonic() + _LOCK_PATIENCE_SECONDS
    while True:
        try:
            fcntl.flock(disk.descriptor, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)
        else:
            return True


def open_disk(path: Path) -> Disk:
    """Open and lock an image. The emulator inherits the lock, which ends when both have ended."""
    try:
        disk = _open_image(path)
        status = os.fstat(disk.descriptor)
        if not stat.S_ISREG(status.st_mode):
            problem = "not a regular file"
        elif not status.st_size:
            problem = "the file is empty; `chcore mkfs` makes an image"
        elif not _lock(disk):
            problem = "the image is in use by another run or tool"
        else:
            return disk
        os.close(disk.descriptor)
    except FileNotFoundError:
        problem = "no such image; `chcore mkfs` makes one"
    except OSError as error:
        problem = os.strerror(error.errno or errno.EIO)
    raise ToolError(f"--disk {path}: {problem}")


def _try_port(port: int) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # as QEMU will
        probe.bind((HOST_ADDRESS, port))
        return int(probe.getsockname()[1])


def check_port(port: int, option: str = "--port") -> None:
    try:
        _try_port(port)
    except OSError as error:
        problem = (
            "is in use" if error.errno == errno.EADDRINUSE else f"is refused: {error.strerror}"
        )
        raise ToolError(
            f"{option} {port}: {HOST_ADDRESS}:{port} {problem}; choose another"
        ) from None


def any_port() -> int:
    return _try_port(0)


def free_port() -> int:
    try:
        return _try_port(_USUAL_PORT)
    except OSError:
        return any_port()


def url(port: int) -> str:
    return f"http://{HOST_ADDRESS}:{port}/"


def describe(forward: Forward) -> str:
    if forward.guest == WEB_PORT:
        return f"the guest's web server will be at {url(forward.host)}"
    return f"{HOST_ADDRESS}:{forward.host} leads to the guest's port {forward.guest}"
