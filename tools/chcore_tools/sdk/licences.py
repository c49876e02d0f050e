"""The licences of the third-party code that the SDK holds, copied from where that code came."""

from __future__ import annotations

import shutil
from pathlib import Path

from ..base import process, target
from ..base.errors import ToolError, say
from ..setup import libraries

_COMMON = Path("/usr/share/common-licenses")
_LICENCE_NAMES = ("COPYING.NEWLIB", "COPYING", "LICENSE*", "debian/copyright", "doc/readme.html")

_INDEX = """\
ChCore's own licence is ../LICENSE. Each folder here has the terms of third-party code.

newlib      the C library, and so every program
libgcc      every program
lwip        the server tcpip
zydis       procmgr and the host's rewriter
zycore      likewise (headers only)
sqlite      sqlite3, speedtest1 and bench
lua         lua
grub        the boot loader in chcore.iso, unchanged from the distribution's source package grub2
pyelftools  the chcore command
common      texts that the others refer to as /usr/share/common-licenses

GRUB is under the GPL: whoever passes this SDK on must also offer GRUB's source.
"""


def _of_source(source: Path) -> list[Path]:
    return [path for name in _LICENCE_NAMES for path in sorted(source.glob(name))]


def _of_package(name: str) -> list[Path]:
    return [Path("/usr/share/doc", name, "copyright")]


def collect(folder: Path, found: dict[str, Path], python: Path) -> None:
    gcc = process.output([target.COMPILER, "-dumpversion"]).strip().split(".")[0]
    fetched = {library.name: _of_source(found[library.variable]) for library in libraries.LIBRARIES}
    fetched["pyelftools"] = list(python.glob("pyelftools-*/**/LICENSE"))
    # A slim system may have been installed without its documentation.
    installed = {
        "libgcc": _of_package(f"libgcc-{gcc}-dev"),
        "zycore": _of_package("libzycore-dev"),
        "grub": _of_package("grub-common"),
        "common": sorted(_COMMON.glob("*")),
    }
    for name, candidates in {**fetched, **installed}.items():
        texts = [path for path in candidates if path.is_file()]
        if not texts and name in fetched:
            raise ToolError(f"{name}'s source has no licence file; build from a complete copy")
        if not texts:
            say(f"warning: no licence of {name} on this machine; add it before passing the SDK on")
        (folder / name).mkdir(parents=True)
        for text in texts:
            shutil.copyfile(text, folder / name / text.name)
    (folder / "README").write_text(_INDEX)
