"""The licences of the third-party code that the SDK holds, copied from where that code came."""

from __future__ import annotations

import shutil
from pathlib import Path

from ..base import process, target
from ..base.errors import ToolError, say
from ..setup import manifest

_COMMON = Path("/usr/share/common-licenses")

_INDEX = """\
ChCore's own licence is ../LICENSE. Each folder here has the terms of third-party code.

{sources}
libgcc      every program
grub        the boot loader in chcore.iso, unchanged from the distribution's source package grub2
pyelftools  the chcore command
common      texts that the others refer to as /usr/share/common-licenses

GRUB is under the GPL: whoever passes this SDK on must also offer GRUB's source.
"""


def _of_package(name: str) -> list[Path]:
    return [Path("/usr/share/doc", name, "copyright")]


def collect(folder: Path, found: dict[str, Path], python: Path) -> None:
    gcc = process.output([target.COMPILER, "-dumpversion"]).strip().split(".")[0]
    sources = manifest.built_in()
    fetched = {source.name: [found[source.variable] / source.licence] for source in sources}
    fetched["pyelftools"] = list(python.glob("pyelftools-*/**/LICENSE"))
    # A slim system may have been installed without its documentation.
    installed = {
        "libgcc": _of_package(f"libgcc-{gcc}-dev"),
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
    rows = "\n".join(f"{source.name:12}{source.used_in}" for source in sources)
    (folder / "README").write_text(_INDEX.format(sources=rows))
