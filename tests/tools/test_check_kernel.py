"""The scan that every kernel must pass before it goes in an image."""

import subprocess

import pytest

from harness import chcore

INSTRUCTIONS = {
    "wrpkru": "WRPKRU",
    "mov %r8, %cr3": "MOV to CR3",
    "invlpg (%rdi)": "INVLPG",
    "invpcid (%r9), %rax": "INVPCID",
    "invlpgb": "INVLPGB",
    "vmfunc": "VMFUNC",
}


@pytest.fixture
def check(tmp_path):
    def assemble_and_check(text):
        kernel = tmp_path / "kernel.elf"
        link = ["gcc", "-nostdlib", "-static", "-x", "assembler", "-", "-o", kernel]
        subprocess.run(link, input=f".globl _start\n_start: nop\n{text}\n", text=True, check=True)
        return chcore("check-kernel", kernel)

    return assemble_and_check


def test_listed_sites_pass(check):
    check("\n".join(f"listed_{i}: {text}" for i, text in enumerate(INSTRUCTIONS))).check()


def test_each_unlisted_site_is_named(check):
    result = check("\n".join(f"site_{i}: {text}" for i, text in enumerate(INSTRUCTIONS)))
    assert result.status == 1
    for i, (line, name) in enumerate(zip(result.stderr.splitlines(), INSTRUCTIONS.values())):
        assert f"unlisted {name} at" in line
        assert f"(site_{i}+" in line
    assert result.stderr.count("\n") == len(INSTRUCTIONS)


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("listed_x: nop; wrpkru", id="after the label"),
        pytest.param("listed_x: wrpkru; wrpkru", id="after a listed one"),
        pytest.param("listed_x: mov $0xef010f, %eax", id="in an immediate"),
        pytest.param('.section .other, "ax"; wrpkru', id="in another section"),
        pytest.param('.byte 0x0f; .section .other, "ax"; .byte 1, 0xef', id="across sections"),
        pytest.param(".fill 65534, 1, 0x90; wrpkru", id="across the scanner's buffer"),
    ],
)
def test_a_hidden_site_fails(check, text):
    result = check(text)
    assert (result.status, result.stderr.count("unlisted WRPKRU")) == (1, 1)


def test_data_is_not_code(check):
    check(".section .rodata; wrpkru").check()


def test_a_file_that_is_not_elf_fails():
    result = chcore("check-kernel", __file__)
    assert result.status == 1
    assert "not a valid ELF file" in result.stderr
