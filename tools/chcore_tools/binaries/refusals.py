"""What a ChCore program cannot have, and why. `chcore cc` checks the options and the result."""

from __future__ import annotations

import re
from pathlib import Path

from ..base import process, target
from ..base.errors import ToolError
from . import elf

_NO_AVX = "ChCore saves only x87 and SSE state, and leaves AVX turned off"
_NO_TLS = "FS is not switched between processes; use pthread_key_create()"

_OPTIONS = (
    (r"--?shared|-Wl,(.*,)?--?shared(,.*)?", "there are no shared libraries; use an archive"),
    (r"-no-pie|-fno-(pie|PIE|pic|PIC)", "a program may be loaded at any address"),
    (r"-m(16|32|x32)", "programs are 64-bit"),
    (r"-mred-zone", "a call to another process uses the stack below the stack pointer"),
    (r"-fstack-protector.*|-fsplit-stack", "it reads FS, which ChCore does not set up"),
    (r"-fsanitize=.*|-p|-pg|--coverage|-fprofile-(arcs|generate.*)", "it needs Linux's runtime"),
    (r"-fopenmp|-fopenacc", "it needs Linux's runtime"),
    (r"-mlong-double-(64|128)|-mabi=ms|-fshort-wchar", "libc is built for the System V ABI"),
)

# Every AVX and AVX-512 mnemonic begins with one of these letters; so do a few system ones.
_AVX_INSTRUCTION = re.compile(
    r"^\s*[0-9a-f]+:\t(?:\{\w+\} )?(?!ver[rw]\b|vm(?!ov|ul|ax|in|ask|psad))([vk][a-z0-9]+)\b"
)
_SYMBOL = re.compile(r"^[0-9a-f]+ <(.*)>:$")


def check_options(words: list[str]) -> None:
    for word in words:
        for pattern, reason in _OPTIONS:
            if re.fullmatch(pattern, word):
                raise ToolError(f"{word} is not supported: {reason}")
    # Only gcc knows which options imply AVX, and which later ones take it back.
    machine = [word for word in words if word.startswith("-m")]
    if machine:
        macros = process.output([target.COMPILER, *machine, "-dM", "-E", "-x", "c", "-"])
        if "#define __AVX__ " in macros or "-msse2avx" in machine:
            raise ToolError(f"{' '.join(machine)} turns on AVX: {_NO_AVX}; add -mno-avx")


def _avx_use(path: Path) -> str | None:
    """Finds what options do not show: target attributes, assembly, and foreign objects."""
    function = "?"
    for line in process.output(["objdump", "-d", "--no-show-raw-insn", path]).splitlines():
        if symbol := _SYMBOL.match(line):
            function = symbol[1]
        elif instruction := _AVX_INSTRUCTION.match(line):
            return f"{instruction[1]} in {function}"
    return None


def check_product(path: Path) -> None:
    """Judge an object file or a linked program."""
    with path.open("rb") as file:
        if file.read(4) != b"\x7fELF":  # a precompiled header, say
            return
    if elf.uses_thread_local_storage(path):
        raise ToolError(f"{path}: __thread and _Thread_local are not supported: {_NO_TLS}")
    if use := _avx_use(path):
        raise ToolError(f"{path}: AVX is not supported ({use}): {_NO_AVX}")
    if elf.uses_indirect_functions(path):
        raise ToolError(f"{path}: ifunc and target_clones are not supported: nothing resolves them")
