"""What a ChCore program cannot have, and why. `chcore cc` checks the options and the result."""

from __future__ import annotations

import re
from pathlib import Path

from ..base import process, target
from ..base.errors import ToolError
from . import elf

_NO_AVX_512 = "ChCore saves x87, SSE and AVX state, and leaves AVX-512 turned off"
_NO_TRAMPOLINE = (
    "gcc would build a trampoline on the stack, and stacks are never executable; "
    "make it an ordinary function"
)
_IMAGE_ALIGNMENT = 2 << 20  # SLOT_IMAGE
_MOST_THREAD_LOCAL_BYTES = 28 << 20  # AREA_TLS_BYTES

_OPTIONS = (
    (r"--?shared|-Wl,(.*,)?--?shared(,.*)?", "there are no shared libraries; use an archive"),
    (r"-no-pie|-fno-(pie|PIE|pic|PIC)", "a program may be loaded at any address"),
    (r"-m(16|32|x32)", "programs are 64-bit"),
    (r"-mred-zone", "a call to another process uses the stack below the stack pointer"),
    (r"-fsplit-stack", "a thread finds its own state from where its stack is"),
    (r"-fsanitize=.*|-p|-pg|--coverage|-fprofile-(arcs|generate.*)", "it needs Linux's runtime"),
    (r"-fopenmp|-fopenacc", "it needs Linux's runtime"),
    (r"-mlong-double-(64|128)|-mabi=ms|-fshort-wchar", "libc is built for the System V ABI"),
)

# An AVX-512 instruction has the prefix 62, after any for a segment or an address size, or else is
# one of those for the mask registers.
_AVX_512_INSTRUCTION = re.compile(
    r"^\s*[0-9a-f]+:\t(?:(?:6[457] )*62 [^\t]*\t(?:\{\w+\} )?(v\w+)|[^\t]*\t(k\w+) .*%k[0-7])"
)
# gcc stores `movabs $CHAIN, %r10` and then `jmp *%r11` as immediates. The object's request for an
# executable stack is no guide: assembly that merely lacks the note makes the same request.
_TRAMPOLINE_LOAD = re.compile(r"\$0xf*ba49,")
_TRAMPOLINE_JUMP = re.compile(r"\$0xf*90e3ff49,")
_SYMBOL = re.compile(r"^[0-9a-f]+ <(.*)>:$")


def check_options(words: list[str]) -> None:
    for word in words:
        for pattern, reason in _OPTIONS:
            if re.fullmatch(pattern, word):
                raise ToolError(f"{word} is not supported: {reason}")
    # Only gcc knows which options imply AVX-512, and which later ones take it back.
    machine = [word for word in words if word.startswith("-m")]
    if machine:
        macros = process.output([target.COMPILER, *machine, "-dM", "-E", "-x", "c", "-"])
        if "#define __AVX512F__ " in macros:
            raise ToolError(
                f"{' '.join(machine)} turns on AVX-512: {_NO_AVX_512}; add -mno-avx512f"
            )


def _check_code(path: Path) -> None:
    """Finds what options do not show: target attributes, assembly, and foreign objects."""
    function, loads_static_chain = "?", False
    for line in process.output(["objdump", "-d", "--wide", path]).splitlines():
        if symbol := _SYMBOL.match(line):
            function, loads_static_chain = symbol[1], False
        elif instruction := _AVX_512_INSTRUCTION.match(line):
            use = f"{instruction[1] or instruction[2]} in {function}"
            raise ToolError(f"{path}: AVX-512 is not supported ({use}): {_NO_AVX_512}")
        elif _TRAMPOLINE_LOAD.search(line):
            loads_static_chain = True
        elif loads_static_chain and _TRAMPOLINE_JUMP.search(line):
            raise ToolError(
                f"{path}: {function} takes the address of a nested function, which is not "
                f"supported: {_NO_TRAMPOLINE}"
            )


def check_product(path: Path) -> None:
    """Judge an object file or a linked program."""
    with path.open("rb") as file:
        if file.read(4) != b"\x7fELF":  # a precompiled header, say
            return
    if (size := elf.thread_local_bytes(path)) > _MOST_THREAD_LOCAL_BYTES:
        raise ToolError(
            f"{path}: {size} bytes of thread-local variables are not supported: "
            f"a thread has room for {_MOST_THREAD_LOCAL_BYTES}; use malloc()"
        )
    _check_code(path)
    alignment, section = elf.greatest_alignment(path)
    if alignment > _IMAGE_ALIGNMENT:
        raise ToolError(
            f"{path}: an alignment of {alignment} bytes (in {section}) is not supported: "
            f"a program is loaded at a multiple of only {_IMAGE_ALIGNMENT}; use aligned_alloc()"
        )
    if elf.uses_indirect_functions(path):
        raise ToolError(f"{path}: ifunc and target_clones are not supported: nothing resolves them")
