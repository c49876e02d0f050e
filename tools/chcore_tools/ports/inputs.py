"""What a port's objects and programs depend on, as text for the names of cache entries."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from ..base import paths, target

_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_OURS = ("chcore", "uapi")
_INCLUDE_OF_OURS = re.compile(rf"#\s*include\s*<((?:{'|'.join(_OURS)})/[^>]+)>")


def contents(files: Iterable[Path], top: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(filter(Path.is_file, files)):
        if ".git" not in file.relative_to(top).parts:
            digest.update(repr((str(file.relative_to(top)), file.stat().st_size)).encode())
            digest.update(file.read_bytes())
    return digest.hexdigest()


def headers(newlib: Path, with_ours: bool) -> str:
    """The C library's headers, less their comments.

    A pinned source knows nothing of <chcore/...> and <uapi/...>, so without `with_ours` only
    those count that a standard header includes.
    """
    own, kernel = target.own_headers()
    found = {f"newlib/{path.relative_to(newlib)}": path for path in newlib.glob("include/**/*.h")}
    found |= {str(path.relative_to(own)): path for path in own.rglob("*.h")}
    found |= {f"uapi/{path.name}": path for path in (kernel / "uapi").glob("*.h")}
    wanted = [name for name in found if with_ours or name.split("/")[0] not in _OURS]
    texts: dict[str, str] = {}
    while wanted:
        name = wanted.pop()
        if name in found and name not in texts:
            texts[name] = _COMMENT.sub(" ", found[name].read_text(errors="replace"))
            wanted += _INCLUDE_OF_OURS.findall(texts[name])
    return repr([(name, texts[name].split()) for name in sorted(texts)])


def c_library() -> str:
    """With the tool that finishes a link."""
    archives = contents(paths.LIBC.parent.glob("*.a"), paths.BUILD)
    return archives + contents([paths.HOST_TOOLS / "find-uses"], paths.BUILD)
