"""Virtio devices as other people's QEMU commands make them: transitional, or behind a bridge."""

import re
import socket

from harness import Console, add_qemu_flags, chcore, free_port

BRIDGE_SLOT = 9
BRIDGE_COMMAND = 0xB0000000 + (BRIDGE_SLOT << 15) + 4  # in the configuration space of QEMU's q35
BUS_MASTER = 4


def disk(name, image, properties):
    drive = f"-drive if=none,id={name},format=raw,file={image}"
    return f"{drive} -device virtio-blk-pci,drive={name},{properties}"


def peek(port, address):
    """Reads 16 bits of the machine's memory through QEMU's monitor."""
    with socket.create_connection(("127.0.0.1", port), timeout=30) as monitor:
        monitor.sendall(f"xp /1hx {address:#x}\n".encode())
        with monitor.makefile("rb") as lines:
            answers = (re.search(rb": 0x(\w{4})\r", line) for line in lines)
            return int(next(filter(None, answers))[1], 16)


def test_a_transitional_device_is_driven_and_a_legacy_one_is_named(monkeypatch, tmp_path):
    old, both, port = tmp_path / "old.img", tmp_path / "both.img", free_port()
    old.write_bytes(bytes(1 << 20))
    chcore("mkfs", both).check()
    flags = [
        f"-monitor tcp:127.0.0.1:{port},server=on,wait=off",
        f"-device pci-bridge,id=bridge,chassis_nr=1,addr={BRIDGE_SLOT}",
        disk("old", old, "disable-legacy=off,disable-modern=on"),
        disk("both", both, "disable-legacy=off,bus=bridge,addr=1"),
        "-netdev user,id=net,restrict=on",
        "-device virtio-net-pci,netdev=net,disable-legacy=off,romfile=",
    ]
    add_qemu_flags(monkeypatch, tmp_path, " ".join(flags))
    with Console(options=["--accel", "tcg"]) as console:
        assert "1af4:1001 is not used: it has only legacy virtio" in console.banner
        assert {"virtio-blk", "virtio-net"} <= set(console.command("ps").split())
        assert console.command("echo kept > /data/note && sync") == ""
        # QEMU's bridge would pass DMA on without this bit, but a real one does not.
        assert peek(port, BRIDGE_COMMAND) & BUS_MASTER
    chcore("extract", both, tmp_path / "files").check()
    assert (tmp_path / "files" / "note").read_text() == "kept\n"
    assert old.read_bytes() == bytes(1 << 20)
