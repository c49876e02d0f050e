"""A hundred boots on two CPUs under KVM, whose own Linux has two emulated CPUs as well.

Races in starting the second CPU, or in passing the watchdog's tick on, show only now and then. The
boots share ten starts of Linux, and the image has nothing but the kernel and procmgr.
"""

import shlex
from pathlib import Path

import pexpect
import pytest

from chcore_tools.base import paths
from chcore_tools.binaries import cpio
from chcore_tools.emulator import linux_guest, nested_kvm, qemu, run_disk
from chcore_tools.emulator.machine import Machine
from chcore_tools.setup import linux
from harness import BUILD, chcore

pytestmark = pytest.mark.soak

BOOTS_IN_A_LINUX = 10
NO_SHELL = 126


@pytest.fixture(scope="module")
def outer_machine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nested")
    (folder / "manifest").touch()
    parts = ["--kernel", paths.KERNEL, "--procmgr", BUILD / "programs" / "procmgr"]
    chcore("make-image", *parts, "--manifest", folder / "manifest", "-o", folder / "iso").check()

    inner = Machine(Path("/iso"), memory_mib=64, cpus=2, uefi=False, icount=False, gdb_port=None)
    words = qemu.pc(inner, "file,path=/tmp/log", "null", "/run.img")
    words += ["-accel", "kvm", "-cpu", "host", "-L", "/firmware"]
    files = {
        **linux_guest.host_program(words[0]),
        **{f"/firmware/{name}": nested_kvm._firmware(name) for name in nested_kvm._FIRMWARE},
        "/iso": cpio.File((folder / "iso").read_bytes()),
        "/run.img": cpio.File(run_disk.image(cpio.archive({}), {})),
    }
    script = f"{shlex.join(words)}; cat /tmp/log; echo the boot has ended\n" * BOOTS_IN_A_LINUX
    guest = linux.ensure()
    (folder / "initrd").write_bytes(linux_guest.initramfs(guest, script, files, ["kvm-amd"]))
    options = "mitigations=off loglevel=5"
    return linux_guest.command(guest, str(folder / "initrd"), "max,-la57", 2, 700, options)


@pytest.mark.parametrize("start", range(10))
def test_no_boot_hangs(outer_machine, start):
    terminal = pexpect.spawn(outer_machine[0], outer_machine[1:], timeout=300, maxread=1 << 16)
    try:
        for _ in range(BOOTS_IN_A_LINUX):
            terminal.expect("the boot has ended")
            log = terminal.before.decode(errors="replace")
            assert "2 CPUs" in log
            assert "domains are confined" in log
            assert f"power off, status {NO_SHELL}" in log
    finally:
        terminal.close(force=True)
