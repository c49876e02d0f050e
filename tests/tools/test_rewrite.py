"""`scan`, `rewrite` and `survey`, on Linux programs that are run before and after."""

import re
import shutil
import subprocess

import pytest

from harness import chcore

# Every case of the switch holds a sequence, as do the offsets of a call and of a global.
PROGRAM = r"""
#include <execinfo.h>
#include <stdio.h>
int depth(void) { void *frames[32]; return backtrace(frames, 32); }
int far_call(void);
__asm__(".text; .type far_call, @function; far_call: .cfi_startproc; push %rax;"
        ".cfi_adjust_cfa_offset 8; call 1f; 0: pop %rcx; .cfi_adjust_cfa_offset -8; ret;"
        ".cfi_endproc; .size far_call, . - far_call;"
        ".skip 0x18220f - (. - 0b), 0xcc; 1: jmp depth");
__attribute__((noinline)) unsigned long pick(int which, unsigned long x)
{
    switch (which) {
    case 0: x += 0xef010f; /* and on */
    case 1: return x ^ 0xd4010f;
    case 2: return x * 0x7182380f;
    case 3: return x == 0xfe010f ? x + 3 : 0x11d8220f22334455;
    case 4: __asm__("mov $15, %%cl; add %%edi, (%1)" : "+m"(x) : "a"(&x), "D"(9) : "rcx", "cc");
    case 5: return x / 3;
    default: return 0;
    }
}
int main(void)
{
    for (int i = 0; i < 7; i++)
        printf("%lx\n", pick(i, 12345));
    printf("%d\n", far_call());
}
"""
MIXED = r"""
int accident(void) { return 0xef010f; }
void keys(void) { __asm__ volatile("wrpkru"); }
int main(void) { return accident() & 0xff; }
"""


def gcc(folder, name, source, *flags):
    (folder / f"{name}.c").write_text(source)
    subprocess.run(["gcc", *flags, "-o", folder / name, folder / f"{name}.c"], check=True)
    return folder / name


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=30, check=True).stdout


@pytest.fixture
def mixed(tmp_path):
    return gcc(tmp_path, "mixed", MIXED)


@pytest.mark.parametrize("flags", ["-O2", "-O0 -s", "-O2 -s -no-pie -fno-pie"])
def test_a_rewritten_linux_program_is_clean_and_does_the_same(tmp_path, flags):
    before, after = gcc(tmp_path, "before", PROGRAM, *flags.split()), tmp_path / "after"
    found = chcore("scan", before)
    assert found.status == 1
    assert len({line.split()[1] for line in found.lines}) == 6
    assert len(chcore("rewrite", before, "-o", after).check().lines) == len(found.lines)
    assert chcore("scan", after).check().stdout == ""
    assert output(after) == output(before)
    assert ".text.trampolines" in output("objdump", "-h", after)


def test_a_rewritten_library_still_loads(tmp_path):
    library = gcc(tmp_path, "lib.so", "int f(int x) { return x + 0xef010f; }", "-shared", "-s")
    source = '#include <stdio.h>\nint f(int); int main(void) { printf("%x", f(1)); }'
    program = gcc(tmp_path, "user", source, "-Wl,--no-as-needed", library)
    assert "(f+0x" in chcore("rewrite", library, "-o", library).check().stdout
    assert output(program) == "ef0110"


def test_scan_gives_objdumps_address_and_the_symbol(mixed):
    address = re.search(r"(\w+):.*wrpkru", output("objdump", "-d", mixed))[1]
    assert chcore("scan", mixed).lines[1] == f"{mixed}: WRPKRU at 0x{address} (keys+0x4)"
    assert chcore("scan", "--json", mixed).json()[1]["address"] == int(address, 16)


def test_an_object_file_is_scanned_but_not_rewritten(tmp_path):
    unit = gcc(tmp_path, "unit.o", MIXED, "-c", "-ffunction-sections")
    assert re.findall(r"\((\w+)\+", chcore("scan", unit).stdout) == ["accident", "keys"]
    result = chcore("rewrite", unit, "-o", tmp_path / "out")
    assert (result.status, "linked" in result.stderr) == (2, True)


def test_a_clean_file_is_copied_and_data_is_not_scanned(tmp_path):
    clean = gcc(tmp_path, "clean", 'const char *text = "\\x0f\\x01\\xef"; int main(void) {}')
    assert "already clean" in chcore("rewrite", clean, "-o", tmp_path / "out").check().stdout
    assert (tmp_path / "out").read_bytes() == clean.read_bytes()


def test_a_refusal_gives_the_reason_and_keeps_the_old_output(mixed, tmp_path):
    out = tmp_path / "out"
    out.write_text("precious")
    result = chcore("rewrite", mixed, "-o", out)
    assert result.status == 1
    assert re.search(r"WRPKRU at 0x\w+ \(keys\+0x4\).*deliberate", result.stderr)
    assert out.read_text() == "precious"
    assert not list(tmp_path.glob(".out*"))

    assert chcore("rewrite", mixed, "-o", out, "--partial").status == 1
    assert [site["symbol"] for site in chcore("scan", "--json", out).json()] == ["keys+0x4"]
    assert subprocess.run([out], timeout=30, check=False).returncode == 0x0F


def test_each_bad_file_gets_one_line_and_the_others_are_still_scanned(mixed, tmp_path):
    whole = mixed.read_bytes()
    contents = {
        "it is empty": b"",
        "not an ELF file": b"#!/bin/sh\n",
        "inside the ELF header": whole[:40],
        "inside a segment": whole[:4200],
        "inside the section headers": whole[:-1],
        "another machine": whole[:18] + b"\xb7" + whole[19:],
    }
    files = {"No such file": tmp_path / "absent", "Is a directory": tmp_path}
    for index, (message, data) in enumerate(contents.items()):
        files[message] = tmp_path / f"bad{index}"
        files[message].write_bytes(data)
    result = chcore("scan", *files.values(), mixed)
    assert (result.status, len(result.lines)) == (2, 2)
    for (message, file), line in zip(files.items(), result.stderr.splitlines(), strict=True):
        assert line.startswith(f"chcore: {file}: ")
        assert message in line
    assert chcore("rewrite", files["inside a segment"], "-o", tmp_path / "out").status == 2
    assert not (tmp_path / "out").exists()


def test_the_survey_counts_each_program_once_and_fails_below_its_goal(mixed, tmp_path):
    shutil.copy(mixed, tmp_path / "copy")
    result = chcore("survey", "--list", tmp_path).check()
    assert "(keys+0x4): it is a deliberate instruction" in result.lines[0]
    assert result.lines[-1] == "removed 1 of 1 accidental sequences in functions (100.00%)"

    gcc(tmp_path, "data", 'int main(void) { __asm__("jmp 1f; .long 0xef010f; 1:"); }')
    result = chcore("survey", "--json", tmp_path)
    assert result.status == 1
    assert (result.json()[-1]["accidental"], result.json()[-1]["removed"]) == (2, 1)
