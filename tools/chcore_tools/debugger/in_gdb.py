"""Runs inside gdb: has each process's symbols loaded at its slot, from its start to its end.

A process has the same addresses in every placement, so a breakpoint outlives a migration.
"""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

import gdb  # type: ignore[import-not-found,import-untyped,unused-ignore]

SLOT_IMAGE = 0x200000  # as in kernel/uapi/layout.h

_loaded: dict[int, tuple[int, str, Path]] = {}  # by slot: pid, name and file


def _file_of(name: str) -> Path | None:
    note = Path(os.environ["CHCORE_GDB_ADDED"])
    added = json.loads(note.read_text()) if note.exists() else {}
    path = Path(added.get(name) or Path(os.environ["CHCORE_GDB_SYMBOLS"], name))
    return path if path.is_file() else None


def _group() -> Any:
    """The first argument, at the very first instruction of a kernel function."""
    return gdb.parse_and_eval("$rdi").cast(gdb.lookup_type("struct cap_group").pointer())


def _quietly(command: str) -> None:
    gdb.execute(f"with confirm off -- {command}", to_string=True)


def _remove(slot: int, path: Path) -> None:
    """A file may be loaded at several slots, so it is named by the address of its entry point."""
    with path.open("rb") as file:
        entry = int.from_bytes(file.read(32)[24:], "little")
    _quietly(f"remove-symbol-file -a {slot + SLOT_IMAGE + entry:#x}")


def _add(slot: int, path: Path) -> None:
    """gdb places breakpoints before it can read a new file's code, and would then skip no prologue.

    So the code is first made readable by a copy without debugging information.
    """
    place = f"{json.dumps(str(path), ensure_ascii=False)} -o {slot + SLOT_IMAGE:#x}"
    _quietly(f"add-symbol-file -readnever {place}")
    # gdb finds a variable of libc, whose symbol has a prefix, only once it has read its definition.
    _quietly(f"add-symbol-file -readnow {place}")
    _remove(slot, path)


def _unload(slot: int) -> None:
    if slot in _loaded:
        _remove(slot, _loaded.pop(slot)[2])


class _OnStart(gdb.Breakpoint):  # type: ignore[misc,unused-ignore]
    def stop(self) -> bool:
        group = _group()
        slot, name = int(group["base"]), group["name"].string(errors="replace")
        _unload(slot)
        path = _file_of(name)
        if path:
            _add(slot, path)
            _loaded[slot] = (int(group["pid"]), name, path)
        return False


class _OnEnd(gdb.Breakpoint):  # type: ignore[misc,unused-ignore]
    def stop(self) -> bool:
        group = _group()
        if _loaded.get(int(group["base"]), (None,))[0] == int(group["pid"]):
            _unload(int(group["base"]))
        return False


class _List(gdb.Command):  # type: ignore[misc,unused-ignore]
    """List the ChCore processes whose symbols are loaded."""

    def invoke(self, _argument: str, _from_tty: bool) -> None:
        for slot, (pid, name, path) in sorted(_loaded.items()):
            print(f"{pid:5} {name:16} {slot + SLOT_IMAGE:#x} {path}")


# A process's code is not mapped while another's root table is loaded, so gdb must read the file.
gdb.execute("set trust-readonly-sections on")
gdb.execute("set breakpoint pending on")
if gdb.selected_thread():
    # In hardware: under KVM a software breakpoint would be written before the kernel is loaded.
    _OnStart("*cap_group_start", gdb.BP_HARDWARE_BREAKPOINT, internal=True)
    _OnEnd("*cap_group_kill", gdb.BP_HARDWARE_BREAKPOINT, internal=True)
else:
    gdb.write("chcore: no machine answered; start `chcore run --gdb` first\n", gdb.STDERR)
_List("chcore-ps", gdb.COMMAND_STATUS)
