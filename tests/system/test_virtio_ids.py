"""Virtio devices as other people's QEMU commands make them: transitional, or legacy only."""

from harness import add_qemu_flags, chcore, run


def disk(name, image, properties):
    drive = f"-drive if=none,id={name},format=raw,file={image}"
    return f"{drive} -device virtio-blk-pci,drive={name},{properties}"


def test_a_transitional_device_is_driven_and_a_legacy_one_is_named(monkeypatch, tmp_path):
    old, both = tmp_path / "old.img", tmp_path / "both.img"
    old.write_bytes(bytes(1 << 20))
    chcore("mkfs", both).check()
    flags = [
        disk("old", old, "disable-legacy=off,disable-modern=on"),
        disk("both", both, "disable-legacy=off"),
        "-netdev user,id=net,restrict=on",
        "-device virtio-net-pci,netdev=net,disable-legacy=off,romfile=",
    ]
    add_qemu_flags(monkeypatch, tmp_path, " ".join(flags))
    result = run("echo kept > /data/note && ps --json", options=["--accel", "tcg"]).check()
    assert {"virtio-blk", "virtio-net"} <= {process["name"] for process in result.json()}
    assert "1af4:1001 is not used: it has only legacy virtio" in result.stderr
    chcore("extract", both, tmp_path / "files").check()
    assert (tmp_path / "files" / "note").read_text() == "kept\n"
    assert old.read_bytes() == bytes(1 << 20)
