"""Writes cpio archives in the "newc" format, which both procmgr and GRUB read."""

from __future__ import annotations

import stat
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from ..base.errors import UsageError

MAX_FILE_SIZE = 0xFFFFFFFF


class File(NamedTuple):
    data: bytes
    executable: bool = False


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 4)


def _entry(inode: int, name: str, mode: int, data: bytes) -> bytes:
    encoded = name.encode(errors="surrogateescape") + b"\0"
    # inode, mode, uid, gid, links, mtime, size, four device numbers, name size, checksum
    fields = (inode, mode, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(encoded), 0)
    header = b"070701" + b"".join(b"%08X" % field for field in fields)
    return _padded(header + encoded) + _padded(data)


def archive(files: Mapping[str, File], directories: Iterable[str] = ()) -> bytes:
    """Pack files and directories, given by absolute path, with every directory above them."""
    folders = set(directories)
    folders |= {str(up) for path in (*files, *folders) for up in PurePosixPath(path).parents}
    folders.discard("/")
    for path in folders & files.keys():
        raise UsageError(f"{path} cannot be both a file and a directory in the guest")
    entries = [(folder, stat.S_IFDIR | 0o755, b"") for folder in sorted(folders)]
    for path, file in sorted(files.items()):
        entries.append((path, stat.S_IFREG | (0o755 if file.executable else 0o644), file.data))
    packed = [_entry(i, path[1:], mode, data) for i, (path, mode, data) in enumerate(entries, 1)]
    return b"".join(packed) + _entry(0, "TRAILER!!!", 0, b"")
