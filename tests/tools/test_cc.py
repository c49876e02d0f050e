"""`chcore cc` makes static PIEs, and refuses with the reason what would not run correctly."""

import subprocess

import pytest
from elftools.elf.elffile import ELFFile

from harness import chcore

EMPTY = "int main(void) { return 0; }"
THREAD_LOCAL = "__thread char big[29 << 20]; int main(int n, char **v) { return big[n]; }"
AVX_512_FUNCTION = """
typedef float many __attribute__((vector_size(64)));
__attribute__((target("avx512f"))) void twice(many *x) { *x += *x; }
"""
MASK_REGISTER = 'void mask(void) { __asm__("kmovw %eax, %k1"); }'
IFUNC = """
static int one(void) { return 1; }
static void *choose(void) { return one; }
int chosen(void) __attribute__((ifunc("choose")));
int main(void) { return chosen(); }
"""
NESTED = """
#include <stdlib.h>
int main(int argc, char **argv)
{
    int compare(const void *a, const void *b) { return argc; }
    qsort(argv, argc, sizeof(*argv), compare);
}
"""
ALIGNED = "_Alignas(4 << 20) char block[1]; int main(int n, char **v) { return block[n]; }"


@pytest.fixture
def cc(tmp_path):
    def compile_text(source, *flags):
        (tmp_path / "x.c").write_text(source)
        return chcore("cc", "x.c", *flags, cwd=tmp_path)

    return compile_text


def test_a_program_is_a_static_pie_with_data_apart_from_code(cc, tmp_path):
    source = "#include <math.h>\n#include <stdio.h>\n"
    source += 'int main(int n, char **v) { printf("%f", cos(n)); }'
    cc(
        source, "-O2", "-static", "-pthread", "-l", "m", "-march=skylake-avx512", "-mno-avx512f"
    ).check()
    with (tmp_path / "a.out").open("rb") as file:
        elf = ELFFile(file)
        assert elf["e_type"] == "ET_DYN"
        assert not list(elf.iter_segments("PT_INTERP"))
        assert [s["p_flags"] for s in elf.iter_segments("PT_LOAD")].count(0b101) == 1
        assert not any(s["p_flags"] & 0b011 == 0b011 for s in elf.iter_segments())


def test_objects_assembly_and_archives_link(cc, tmp_path):
    (tmp_path / "seven.S").write_text(
        '#define N 7\n.globl seven\nseven: mov $N, %eax; ret\n.section .note.GNU-stack, ""\n'
    )
    chcore("cc", "-c", "seven.S", cwd=tmp_path).check()
    subprocess.run(["ar", "rc", "libseven.a", "seven.o"], cwd=tmp_path, check=True)
    source = "int seven(void); int main(void) { return seven(); }"
    assert "undefined reference to `seven'" in cc(source).stderr
    cc(source, "-L.", "-lseven").check()


def test_main_may_come_from_a_partial_link_in_an_archive(cc, tmp_path):
    source = '#include <stdio.h>\nint seven(void); int main(void) { puts("a"); return seven(); }'
    cc(source, "-r", "-o", "main.o").check()
    cc("int seven(void) { return 7; }", "main.o", "-nostdlib", "-Wl,-r", "-o", "both.o").check()
    with (tmp_path / "both.o").open("rb") as file:
        elf = ELFFile(file)
        (puts,) = elf.get_section_by_name(".symtab").get_symbol_by_name("puts")
        assert (elf["e_type"], puts["st_shndx"]) == ("ET_REL", "SHN_UNDEF")
    subprocess.run(["ar", "rc", "libapp.a", "both.o"], cwd=tmp_path, check=True)
    chcore("cc", "-L.", "-lapp", "-ldl", "-lrt", "-lutil", cwd=tmp_path).check()


def test_avx2_thread_local_variables_and_the_stack_protector_are_accepted(cc, tmp_path):
    source = "__thread double x[64]; int main(int n, char **v) { x[n] *= n; return x[0]; }"
    cc(source, "-O2", "-march=x86-64-v3", "-fstack-protector-all").check()
    assert chcore("scan", "--uses", "a.out", cwd=tmp_path).stdout.endswith("AVX, SSE math, FS\n")


def test_a_nested_function_that_is_only_called_needs_no_trampoline(cc):
    cc("int main(int n, char **v) { int twice(void) { return 2 * n; } return twice(); }").check()


def test_the_target_is_not_linux_and_its_types_are_wide(cc):
    source = """
    #include <sys/select.h>
    #include <sys/stat.h>
    #include <unistd.h>
    #if defined(__linux__) || !defined(__chcore__)
    #error
    #endif
    _Static_assert(sizeof(ino_t) == 8 && sizeof(off_t) == 8 && sizeof(time_t) == 8, "");
    _Static_assert(sizeof(fd_set) * 8 == 1024 && sizeof(read(0, 0, 0)) == 8, "");
    """
    cc(source, "-fsyntax-only").check()


def test_the_machine_that_it_names_is_not_linux():
    assert chcore("cc", "-dumpmachine").check().stdout == "x86_64-elf\n"


@pytest.mark.parametrize("flags", [["-dumpdir", "aux-"], ["-dumpbase", "aux"]], ids=" ".join)
def test_an_option_that_looks_like_a_query_still_compiles_for_chcore(cc, flags):
    cc("#ifndef __chcore__\n#error\n#endif\n" + EMPTY, *flags).check()


@pytest.mark.parametrize("header", ["linux/futex.h", "gnu/libc-version.h"])
def test_the_hosts_headers_are_out_of_reach(cc, header):
    assert "No such file" in cc(f"#include <{header}>", "-c").stderr


REFUSED = {
    "thread-local": (THREAD_LOCAL, [], "bytes of thread-local variables"),
    "-mavx512vl": (EMPTY, ["-mavx512vl"], "AVX-512"),
    "-march": (EMPTY, ["-march=x86-64-v4"], "AVX-512"),
    "target attribute": (AVX_512_FUNCTION, ["-O2", "-c"], "vmovaps in twice"),
    "mask register": (MASK_REGISTER, ["-c"], "kmovw in mask"),
    "ifunc": (IFUNC, [], "ifunc"),
    "trampoline": (NESTED, ["-w"], "main takes the address of a nested function"),
    "trampoline object": (NESTED, ["-O2", "-c"], "trampoline on the stack"),
    "alignment": (ALIGNED, [], "alignment of 4194304 bytes"),
    "-shared": (EMPTY, ["-shared"], "no shared libraries"),
    "-no-pie": (EMPTY, ["-no-pie"], "any address"),
    "-mred-zone": (EMPTY, ["-mred-zone"], "below the stack pointer"),
    "host library": (EMPTY, ["-lresolv"], "built for Linux"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused(cc, tmp_path, case):
    source, flags, reason = REFUSED[case]
    result = cc(source, *flags)
    assert result.status == 1
    assert reason in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["x.c"]


def test_a_response_file_is_checked_too(cc, tmp_path):
    (tmp_path / "flags").write_text("-O2 '-mavx512f'\n")
    assert "AVX" in cc(EMPTY, "@flags").stderr
