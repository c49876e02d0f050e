"""Runs one probe in the guest that probes.py keeps, as if it ran here.

It is a script of its own, which imports little, because it starts once for each probe. Its
arguments are the guest's folder, the probe's file and the probe's arguments.
apps/probes/main.c describes the protocol.
"""

import os
import socket
import struct
import sys

_PATIENCE_SECONDS = 300
_STREAMS = {b"/stdout": sys.stdout.buffer, b"/stderr": sys.stderr.buffer}


def _fields(reply: bytes) -> "list[bytes]":
    fields = []
    while reply:
        (size,) = struct.unpack_from("<I", reply)
        fields.append(reply[4 : 4 + size])
        reply = reply[4 + size :]
    return fields


def _ask(folder: str, path: str, arguments: "list[str]") -> int:
    with open(os.path.join(folder, "address")) as file:
        host, port, password = file.read().split()
    with open(path, "rb") as file:
        _, magic, rest = file.read().partition(b"\x7fELF")
    words = b"".join(os.fsencode(word) + b"\0" for word in (path, *arguments))
    with socket.create_connection((host, int(port)), _PATIENCE_SECONDS) as guest:
        for field in (password.encode(), words, magic + rest):
            guest.sendall(struct.pack("<I", len(field)) + field)
        fields = _fields(guest.makefile("rb").read())
    files = dict(zip(fields[::2], fields[1::2]))
    if b"/status" not in files:
        raise OSError("the guest gave no answer")
    status = int(files.pop(b"/status"))
    for name, data in files.items():
        if name in _STREAMS:
            _STREAMS[name].write(data)
        else:
            with open(os.path.basename(name), "wb") as made:
                made.write(data)
    return status


def main(folder: str, path: str, *arguments: str) -> int:
    try:
        return _ask(folder, path, list(arguments))
    except (OSError, ValueError, struct.error) as error:
        # configure would take this for the probe's own "no", so the build is told another way.
        with open(os.path.join(folder, "failure"), "w") as file:
            file.write(str(error))
        return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
