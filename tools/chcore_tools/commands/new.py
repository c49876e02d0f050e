"""Make the folder NAME, with a server of that name, a client, a test and a Makefile.

`make test` there builds both programs and runs them, with the server in each placement.
"""

from __future__ import annotations

import re
import shlex
import shutil
from pathlib import Path

from ..base import paths
from ..base.arguments import Parser
from ..base.errors import UsageError

_SKELETON = paths.ROOT / "examples" / "skeleton"
_LONGEST_NAME = 31 - len("-client")  # a process's name has 31 characters
_SHELL_WORDS = ("cd", "pwd", "wait", "export", "unset", "exit")


def _stock_names() -> set[str]:
    """A checkout that has not been built knows only its folders."""
    names = {path.name for top in ("servers", "apps") for path in (paths.ROOT / top).iterdir()}
    if paths.IMAGE_MANIFEST.exists():
        names.update(re.findall(r"^/bin/(.+)\t", paths.IMAGE_MANIFEST.read_text(), re.MULTILINE))
    return names.union(_SHELL_WORDS)


def _check(folder: Path) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", folder.name) or len(folder.name) > _LONGEST_NAME:
        raise UsageError(
            f"{folder.name!r} cannot name a server: use a letter, then letters, digits, - or _, "
            f"{_LONGEST_NAME} in all at most"
        )
    if folder.name in _stock_names():
        raise UsageError(f"ChCore has a '{folder.name}' of its own; choose another name")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} exists and is not an empty folder; choose another name")


def _own_command() -> str:
    """How the new Makefile can call this very tool."""
    tool, found = paths.TOOL, shutil.which("chcore")
    if found and Path(found).resolve() == tool:
        return "chcore"
    return str(tool).replace("$", "$$").replace("#", r"\#")


def _renamed(text: str, name: str) -> str:
    """C's identifiers cannot have the hyphen that a name may."""
    identifier = name.replace("-", "_")
    forms = {"skeleton_": f"{identifier}_", "skeleton,": f"{identifier},", "skeleton": name}
    forms["SKELETON"] = identifier.upper()
    return re.sub("skeleton[_,]?|SKELETON", lambda match: forms[match[0]], text)


def main(argv: list[str]) -> int:
    parser = Parser("new", __doc__, "kv")
    parser.add_argument("folder", type=Path, metavar="NAME", help="a name, or a path ending in one")
    folder = parser.parse_args(argv).folder
    _check(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for source in filter(Path.is_file, _SKELETON.iterdir()):
        text = _renamed(source.read_text(), folder.name)
        text = text.replace("CHCORE ?= chcore", f"CHCORE ?= {_own_command()}")
        (folder / _renamed(source.name, folder.name)).write_text(text)
    print(f"made {folder}; next: cd {shlex.quote(str(folder))} && make test")
    return 0
