"""Debian's Linux in the same QEMU, running the sources that ChCore runs, with its best settings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..base import arguments, paths
from ..base.errors import ToolError
from ..binaries import cpio
from ..emulator import guest_files, kvm, linux_guest, tcg
from ..ports import build, recipe
from ..profiler import counts
from ..setup import linux
from .result import Row

TARGETS = ("linux-bench", "linux-httpd", counts.TARGET)
MEMORY_MIB = 512
BENCH = "/peer/bench"
FINISHED = "all benchmarks ran"

# The emulator counts REP MOVSB once a byte, so Linux is told not to prefer it.
EMULATED_CPU = "max,-erms,-fsrm,-la57"
# Every defence and every kind of accounting that costs time and has a switch.
KERNEL_OPTIONS = (
    "mitigations=off init_on_alloc=0 init_on_free=0 hardened_usercopy=off "
    "randomize_kstack_offset=off audit=0 lsm=capability cgroup_disable=memory psi=0 preempt=none"
)
# The journal stays, since ChCore's file system survives a crash too. A RAM disk needs no barrier.
EXT4_FEATURES = "^metadata_csum,^extent,^64bit"
EXT4_OPTIONS = "noatime,nobarrier,data=writeback,nodioread_nolock"

_MODULES = ("crc32c_generic", "brd", "ext4")
_NETWORK = """ifconfig lo 127.0.0.1 up
echo 0 >/proc/sys/net/ipv4/tcp_timestamps
"""
# The names that ChCore knows too.
_NAMES = {
    "/etc/passwd": b"root:x:0:0::/:/bin/sh\n",
    "/etc/group": b"root:x:0:\n",
    "/etc/hosts": b"127.0.0.1 localhost\n",
    "/etc/nsswitch.conf": b"hosts: files\n",
}
_FOR_BENCH = f"""set -e
/peer/httpd
mkdir /tmpfs /ext4
mount -t tmpfs -o noatime tmpfs /tmpfs
/usr/bin/mke2fs -q -F -t ext4 -b 4096 -E lazy_itable_init=0 -O {EXT4_FEATURES} /dev/ram0 >/dev/null
mount -t ext4 -o {EXT4_OPTIONS} /dev/ram0 /ext4
"""
_RAM_DISK = "brd.rd_nr=1 brd.rd_size=65536"


def ported(names: Iterable[str]) -> dict[str, cpio.File]:
    """The files that `run --with` would add, built for Linux."""
    folders = [build.ensure(port, "linux") for port in recipe.find_each(names)]
    return guest_files.collect([f"{path}:/" for path in folders], MEMORY_MIB * arguments.MIB).files


def machine(
    script: str,
    files: Mapping[str, cpio.File],
    icount: bool,
    folder: Path,
    modules: Sequence[str] = (),
    guest_folders: Iterable[str] = (),
) -> list[str]:
    """The QEMU that runs a script, with the loopback device up and ChCore's pages in /www.

    It may use `folder` until it ends. With `icount`, the profiler writes `counts` there.
    """
    peer = linux.ensure()
    stock = {path: cpio.File(data) for path, data in _NAMES.items()}
    for page in (paths.ROOT / "apps" / "httpd" / "www").glob("*.html"):
        stock[f"/www/{page.name}"] = cpio.File(page.read_bytes())
    initrd = folder / "initrd"
    initrd.write_bytes(
        linux_guest.initramfs(peer, _NETWORK + script, {**stock, **files}, modules, guest_folders)
    )

    options = f"{KERNEL_OPTIONS} {_RAM_DISK}"
    if not icount:
        qemu = linux_guest.command(peer, str(initrd), "host", 1, MEMORY_MIB, options, "kvm")
        return [*qemu, *kvm.NAME_THREADS]
    qemu = linux_guest.command(peer, str(initrd), EMULATED_CPU, 1, MEMORY_MIB, options)
    return [*qemu, *tcg.ICOUNT, "-plugin", counts.plugin_option(folder / "counts", stacks=False)]


def command(script: str, icount: bool, folder: Path, ports: Iterable[str] = ()) -> list[str]:
    """The `machine` for a line of shell that runs BENCH. It prints FINISHED if that succeeds.

    `ports` are values of `run --with`.
    """
    files = {**linux_guest.host_program("mke2fs"), **ported(ports)}
    for name in ("bench", "httpd"):
        program = paths.HOST_TOOLS / f"linux-{name}"
        files[f"/peer/{name}"] = cpio.File(program.read_bytes(), True)
    lines = [f"export CHCORE_CLOCK={'icount' if icount else 'hardware'}"]
    lines += [_FOR_BENCH, 'echo "release $(uname -r)"']
    lines += [f"{script} && echo {FINISHED}"]
    return machine("\n".join(lines), files, icount, folder, _MODULES)


def describe(output: Sequence[str]) -> str:
    release = next(line.split()[1] for line in output if line.startswith("release "))
    return f"{release}, with `{KERNEL_OPTIONS}`; ext4 with `{EXT4_FEATURES}` and `{EXT4_OPTIONS}`"


def add_events(rows: Sequence[Row], regions: Sequence[counts.Region]) -> None:
    """Linux counts no events, so the emulator did: one region for each sample, in order."""
    if len(regions) != sum(row["samples"] for row in rows):
        raise ToolError("the emulator's counts do not line up with Linux's samples")
    left = list(regions)
    for row in rows:
        mine, left = left[: row["samples"]], left[row["samples"] :]
        for key, values in {
            "wrpkru": [region.wrpkru for region in mine],
            "cr3_writes": [region.cr3_writes for region in mine],
            "ring_crossings": [region.half_switches for region in mine],
        }.items():
            row[key] = sorted(values)[len(values) // 2] / row["operations"]
