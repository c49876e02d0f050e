"""What the tool needs to know about ELF files, read with pyelftools."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ..base.errors import ToolError
from ..setup import python_env

_PF_X = 0x1
_PF_W = 0x2
_SHF_ALLOC = 0x2
_SHF_EXECINSTR = 0x4


class Code(NamedTuple):
    address: int
    data: bytes


class Segment(NamedTuple):
    address: int
    data: bytes
    size: int  # in memory, where zeros follow the data
    is_writable: bool
    is_code: bool


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    python_env.make_importable()
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    with path.open("rb") as file:
        try:
            yield ELFFile(file)
        except ELFError as error:
            raise ToolError(f"{path} is not a valid ELF file: {error}") from None


def code(path: Path) -> list[Code]:
    """The executable sections. Those that touch are joined, since code can span the seam."""
    with _opened(path) as elf:
        sections = [s for s in elf.iter_sections() if s["sh_flags"] & _SHF_EXECINSTR]
        pieces = sorted(Code(section["sh_addr"], section.data()) for section in sections)
    runs: list[Code] = []
    for piece in pieces:
        if runs and runs[-1].address + len(runs[-1].data) == piece.address:
            runs[-1] = Code(runs[-1].address, runs[-1].data + piece.data)
        else:
            runs.append(piece)
    return runs


def entry_and_segments(path: Path) -> tuple[int, list[Segment]]:
    """Where a linked program starts, and what is loaded of it."""
    with _opened(path) as elf:
        segments = []
        for loaded in elf.iter_segments("PT_LOAD"):
            data = loaded.data()
            if len(data) < loaded["p_filesz"]:
                raise ToolError(f"{path} is truncated: it ends inside a segment")
            rights = (bool(loaded["p_flags"] & flag) for flag in (_PF_W, _PF_X))
            segments.append(Segment(loaded["p_vaddr"], data, loaded["p_memsz"], *rights))
        return elf["e_entry"], segments


def symbols(path: Path) -> list[tuple[int, str]]:
    """The address and name of each symbol that lies in a section, in order of address."""
    with _opened(path) as elf:
        return sorted(
            (symbol["st_value"], symbol.name)
            for table in elf.iter_sections("SHT_SYMTAB")
            for symbol in table.iter_symbols()
            if symbol.name and isinstance(symbol["st_shndx"], int)
        )


def thread_local_bytes(path: Path) -> int:
    """The size of a linked program's thread-local variables, with their padding."""
    with _opened(path) as elf:
        return sum(segment["p_memsz"] for segment in elf.iter_segments("PT_TLS"))


def greatest_alignment(path: Path) -> tuple[int, str]:
    """The most bytes that any loaded section is aligned to, and that section's name."""
    with _opened(path) as elf:
        loaded = (section for section in elf.iter_sections() if section["sh_flags"] & _SHF_ALLOC)
        return max(((section["sh_addralign"], section.name) for section in loaded), default=(1, ""))


def uses_indirect_functions(path: Path) -> bool:
    """Whether a linked program has relocations other than R_X86_64_NONE and _RELATIVE."""
    with _opened(path) as elf:
        return any(
            relocation["r_info_type"] not in (0, 8)
            for table in elf.iter_sections("SHT_RELA")
            if table.name in (".rela.dyn", ".rela.plt", ".rela.iplt")
            for relocation in table.iter_relocations()
        )


def source_lines(path: Path) -> set[tuple[str, int]]:
    """The file and the line that each piece of a linked program's machine code was made from.

    A file's name is as the compiler was given it, and so may be relative to the build folder.
    """
    found = set()
    with _opened(path) as elf:
        dwarf = elf.get_dwarf_info()
        for unit in dwarf.iter_CUs():
            table = dwarf.line_program_for_CU(unit)
            folders = ["", *map(os.fsdecode, table["include_directory"][1:])]
            files = [
                os.path.join(folders[f.dir_index], os.fsdecode(f.name)) for f in table["file_entry"]
            ]
            start = None
            for row in (entry.state for entry in table.get_entries() if entry.state):
                start = row.address if start is None else start
                if start:  # what the linker has left out begins at 0
                    found.add((files[row.file], row.line))
                if row.end_sequence:
                    start = None
    return found
