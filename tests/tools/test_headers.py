"""The headers promise only what the library has, and take no name that they need not."""

import re
import subprocess

import pytest

from chcore_tools.base import paths, target
from chcore_tools.setup import builder, withdrawn
from harness import chcore

REFUSE_TO_COMPILE = {"iconv.h", "wordexp.h"}
ONLY_FOR_NEWLIB = {"vfiprintf", "vfiscanf"}
# Other headers include these.
PARTS = re.compile(r"(machine|ssp)/.*|(sys/)?_.*|sys/(custom_file|iconvnls)\.h")
# A server defines these for the interface that it serves.
UPCALL = re.compile(r"[a-z]+_serve_\w+")


@pytest.fixture(scope="module")
def includes():
    folders = [
        *target.own_headers(),
        builder.build(["sysroot"])["CHCORE_NEWLIB_PREFIX"] / "include",
    ]
    headers = {str(path.relative_to(folder)) for folder in folders for path in folder.rglob("*.h")}
    offered = sorted(name for name in headers - REFUSE_TO_COMPILE if not PARTS.fullmatch(name))
    return "".join(f"#include <{name}>\n" for name in offered)


@pytest.mark.parametrize("features", ["-D_GNU_SOURCE", "-D_XOPEN_SOURCE=500"])
def test_all_that_is_declared_can_be_linked(includes, tmp_path, features):
    """Where this fails, define the name or add it to libc/withdrawn.txt."""
    source = tmp_path / "all.c"
    source.write_text(includes)
    listing = ["-c", "-save-temps", "-aux-info", "functions"]
    chcore("cc", features, "-w", *listing, source, cwd=tmp_path).check()
    functions = re.findall(r"C \*/ extern .*?(\w+) \((?!\*)", (tmp_path / "functions").read_text())
    preprocessed = (tmp_path / "all.i").read_text()
    variables = re.findall(r"^ *extern [^(;]*?(\w+)(?:\[\w*\])?;", preprocessed, re.MULTILINE)
    names = sorted(name for name in {*functions, *variables} if not UPCALL.fullmatch(name))
    assert {"printf", "signal", "pthread_create", "ipc_return", "environ"} <= set(names)

    uses = "".join(f"#undef {name}\n&{name},\n" for name in names)
    main = "int main(int n, char **v) { return !all[n]; }"
    source.write_text(f"{includes}const void *volatile all[] = {{\n{uses}}};\n{main}")
    chcore("cc", features, "-w", source, cwd=tmp_path).check()


def test_nothing_that_the_port_defines_is_withdrawn():
    command = ["nm", "--defined-only", "--extern-only", paths.LIBC.with_name("libchcore.a")]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    defined = set(listing.replace(target.LIBC_PREFIX, "").split())
    assert withdrawn.entries() & defined <= ONLY_FOR_NEWLIB


def test_the_standard_headers_leave_newlibs_and_chcores_own_names_to_programs(tmp_path):
    headers = "math stdio stdlib string signal time unistd pthread sys/types sys/socket"
    names = "itoa strupr quad infinity fls iprintf signals lock_wait clock_now usys_log"
    source = "".join(f"#include <{header}.h>\n" for header in headers.split())
    source += "".join(f"struct event {name}(struct lock *);\n" for name in names.split())
    (tmp_path / "own.c").write_text(source + "struct event { int n; }; struct lock { int n; };")
    chcore("cc", "-w", "-fsyntax-only", "own.c", cwd=tmp_path).check()
