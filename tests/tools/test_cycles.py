"""The check for cycles between folders, on small trees that CMake builds."""

import subprocess

import pytest

from harness import chcore

# One tree holds every case, each under a top folder of its own.
TREE = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.20)
        project(tree C ASM)
        set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
        include_directories(.)
        add_executable(includes includes/a/a.c includes/b/b.S)
        add_library(low STATIC linked/low/low.c)
        add_executable(linked linked/high/high.c)
        target_link_libraries(linked low)
        add_executable(whole whole/a/a.c whole/b/b.c)
        target_compile_options(whole PRIVATE -flto)
        add_executable(upcall upcall/high/high.c upcall/low/low.c)
        add_executable(weak weak/high/high.c weak/low/low.c)
        add_executable(inline inline/high/high.c inline/low/low.c)
        add_executable(tops north/a/a.c south/b/b.c)
        add_executable(standard library/library.c portable/portable.c)
        add_executable(leaning leaning/leaning.c)
        add_subdirectory(tests test-objects)
    """,
    "tests/CMakeLists.txt": "add_executable(trial trial.c ../tried/tried.c)",
    "tests/trial.c": '#include "leaning/leaning.h"\nvoid tried(void); void tick(void) {}\n'
    "int main(void) { tried(); }",
    "tests/trial.h": "",
    "tried/tried.c": "void tick(void); void tried(void) { tick(); }",
    "leaning/leaning.c": '#include "tests/trial.h"\nint main(void) {}',
    "leaning/leaning.h": "",
    "includes/a/a.c": '#include "includes/b/b.h"\nint main(void) {}',
    "includes/a/a.h": "",
    "includes/b/b.h": "",
    "includes/b/b.S": '#include "../a/a.h"',
    "linked/high/high.c": "void low(void); void high(void) {} int main(void) { low(); }",
    "linked/low/low.c": "void high(void); void low(void) { high(); }",
    "whole/a/a.c": "void b(void); void a(void) {} int main(void) { b(); }",
    "whole/b/b.c": "void a(void); void b(void) { a(); }",
    "upcall/high/high.c": '#include "../low/low.h"\nvoid hook(void) {} int main(void) { low(); }',
    "upcall/low/low.h": "void low(void); void hook(void);",
    "upcall/low/low.c": '#include "low.h"\nvoid low(void) { hook(); }',
    "weak/high/high.c": "void low(void); void hook(void) {} int main(void) { low(); }",
    "weak/low/low.c": "__attribute__((weak)) void hook(void); void low(void) { hook(); }",
    "inline/high/high.c": '#include "../low/low.h"\nvoid high(void) {} int main(void) { low(); }',
    "inline/low/low.h": "void low(void); static inline void up(void) { void high(void); high(); }",
    "inline/low/low.c": '#include "low.h"\nvoid low(void) { up(); }',
    "north/a/a.c": '#include "south/c/c.h"\nint main(void) {}',
    "north/d/d.h": "",
    "south/b/b.c": '#include "north/d/d.h"',
    "south/c/c.h": "",
    "library/library.c": "void portable(void); int rand(void) {} int main(void) { portable(); }",
    "portable/portable.c": "int rand(void); void portable(void) { rand(); }",
    "python/app/__init__.py": "",
    "python/app/errors.py": "",
    "python/app/cli.py": "from .a import one",
    "python/app/a/one.py": "def late():\n    from app.b.two import something",
    "python/app/b/two.py": "from ..errors import Error",
}
CYCLES = {
    "the product leans on a test, as opposed to being tried with a stand-in": [
        "leaning/leaning.c includes tests/trial.h",
        "tests/trial.c includes leaning/leaning.h",
    ],
    "includes": [
        "includes/a/a.c includes includes/b/b.h",
        "includes/b/b.S includes includes/a/a.h",
    ],
    "symbols of a library": [
        "linked/high/high.c uses low of linked/low/low.c",
        "linked/low/low.c uses high of linked/high/high.c",
    ],
    "symbols under link-time optimization": [
        "whole/a/a.c uses b of whole/b/b.c",
        "whole/b/b.c uses a of whole/a/a.c",
    ],
    "a call in a header is no upcall": [
        "inline/high/high.c includes inline/low/low.h",
        "inline/low/low.c uses high of inline/high/high.c",
    ],
    "top folders, by way of different subfolders": [
        "north/a/a.c includes south/c/c.h",
        "south/b/b.c includes north/d/d.h",
    ],
    "imports, through a folder's own files": [
        "python/app/a/one.py imports python/app/b/two.py",
        "python/app/b/two.py imports python/app/errors.py",
        "python/app/cli.py imports python/app/a/one.py",
    ],
}


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    root = tmp_path_factory.mktemp("tree")
    for name, text in TREE.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    for arguments in (["-G", "Ninja", "-B", "build"], ["--build", "build"]):
        subprocess.run(["cmake", *arguments], cwd=root, check=True, timeout=120)
    result = chcore("check-cycles", "--root", root, "--build", root / "build")
    assert result.status == 1, result
    cycles = result.stdout.split("cycle: ")[1:]
    return [sorted(line.strip() for line in cycle.splitlines()[1:]) for cycle in cycles]


@pytest.mark.parametrize("kind", CYCLES)
def test_a_cycle_is_shown_with_a_reason_for_each_edge(reported, kind):
    assert CYCLES[kind] in reported


def test_neither_an_upcall_nor_a_standard_function_makes_a_cycle(reported):
    assert sorted(reported) == sorted(CYCLES.values())
