"""Debian's Linux kernel and a static BusyBox: unpacked among the third-party things, not installed.

CHCORE_LINUX_PACKAGE can name a local `linux-image` .deb to use in place of the mirror's.
"""

from __future__ import annotations

import lzma
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from ..base import process
from ..base.errors import ToolError, say
from . import apt, cache

_VARIABLE = "CHCORE_LINUX_PACKAGE"
_KERNEL = "linux-image-amd64"
# The other drivers are most of the package's 400 MB, and an emulated PC has no use for them.
_MODULE_FOLDERS = (
    *("arch", "virt", "drivers/crypto/ccp", "drivers/virtio", "drivers/block"),
    *("fs", "lib", "crypto"),  # for ext4
)


@dataclass(frozen=True)
class Linux:
    kernel: Path
    busybox: Path
    module_folder: Path

    def modules(self, *names: str) -> dict[str, bytes]:
        """These modules and those that they need, by name, in an order in which they load."""
        found: dict[str, bytes] = {}
        for name in names:
            path = self.module_folder / f"{name.replace('-', '_')}.ko"
            if not path.exists():
                raise ToolError(f"{self.kernel} came without the module {name}")
            data = path.read_bytes()
            needs = re.search(rb"\0depends=([\w,-]+)\0", data)
            found.update(self.modules(*needs[1].decode().split(",")) if needs else {})
            found[path.stem] = data
        return found


def _unpack_kernel(package: Path, folder: Path) -> None:
    tree = folder / "tree"
    process.output(["dpkg-deb", "--extract", package, tree])
    kernels = list(tree.glob("boot/vmlinuz-*"))
    if not kernels:
        raise ToolError(f"{package} holds no Linux kernel")
    kernels[0].rename(folder / "vmlinuz")
    (folder / "modules").mkdir()
    for part in _MODULE_FOLDERS:
        for path in tree.glob(f"**/modules/*/kernel/{part}/**/*.ko*"):
            data = path.read_bytes()
            name = path.name.split(".")[0].replace("-", "_")
            (folder / "modules" / f"{name}.ko").write_bytes(
                lzma.decompress(data) if path.suffix == ".xz" else data
            )
    shutil.rmtree(tree)


def _fetch_kernel(folder: Path) -> None:
    say("fetching Debian's Linux kernel, to run in an emulator")
    try:
        package = apt.fetch_binary(_KERNEL, folder, through_metapackage=True)
    except ToolError as error:
        raise ToolError(f"{error}; {_VARIABLE} can name a local .deb instead") from None
    _unpack_kernel(package, folder)
    package.unlink()


def _fetch_busybox(folder: Path) -> None:
    say("fetching BusyBox")
    package = apt.fetch_binary("busybox-static", folder)
    process.output(["dpkg-deb", "--extract", package, folder / "tree"])
    next((folder / "tree").glob("**/bin/busybox")).rename(folder / "busybox")


def _kernel_folder() -> Path:
    given = os.environ.get(_VARIABLE)
    if not given:
        return cache.entry("linux", f"{_KERNEL} {_MODULE_FOLDERS}", _fetch_kernel)
    package = Path(given).resolve()
    if not package.is_file():
        raise ToolError(f"{_VARIABLE} names {given}, which is not a file")
    recipe = f"{package} {package.stat().st_mtime_ns} {_MODULE_FOLDERS}"
    return cache.entry("linux", recipe, lambda folder: _unpack_kernel(package, folder))


def ensure() -> Linux:
    """Fetch what is missing."""
    kernel = _kernel_folder()
    busybox = cache.entry("busybox", "busybox-static", _fetch_busybox)
    return Linux(kernel / "vmlinuz", busybox / "busybox", kernel / "modules")
