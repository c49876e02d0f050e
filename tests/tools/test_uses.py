"""The link step that works out what a program uses of the CPU, and what it finds in ours."""

import subprocess

import pytest
from elftools.elf.elffile import ELFFile

from chcore_tools.binaries import uses
from harness import BUILD, ROOT, chcore, compile_program

STOCK, EVERYTHING = 0x3, 0x1FFFFF
ALL_XMM = "xmm0-xmm15"
MATHEMATICS = ["addsd", "mulps", "minss", "sqrtsd", "cmpltsd", "haddps", "cvtss2sd", "cvtdq2ps"]

INSTRUCTIONS = {
    "general registers only": [
        "add %rax, %rbx; rep movsb; rdtsc; popcnt %eax, %eax; crc32b %al, %eax",
        "andn %eax, %ebx, %ecx; shlx %eax, %ebx, %ecx",  # VEX, but not AVX
        "movnti %eax, (%rdi); sfence; prefetcht0 (%rdi); pause",
        "movups %xmm9, (%rdi); movq %xmm3, %rax; pmovmskb %xmm4, %eax; ptest %xmm5, %xmm6",
        "maskmovdqu %xmm2, %xmm3; pcmpistri $0, %xmm2, %xmm3; mov %gs:0, %rax",
        "mov $1, %eax; .section .debug_info; .skip 0x1001; no_address: .text",
        "movabs $0xd9e8d9e8d9e8d9e8, %rax",  # x87 opcodes, in an immediate
    ],
    "xmm3": [
        "movups (%rdi), %xmm3; movsd %xmm1, %xmm3; movd %eax, %xmm3; movhps (%rdi), %xmm3",
        "pxor %xmm4, %xmm3; paddq %xmm4, %xmm3; pmaddwd %xmm4, %xmm3; psrldq $1, %xmm3",
        "xorps %xmm4, %xmm3; andnpd %xmm4, %xmm3; shufps $0, %xmm4, %xmm3; unpcklpd %xmm4, %xmm3",
        "blendvps %xmm4, %xmm3; insertps $0, %xmm4, %xmm3; aesenc %xmm4, %xmm3",
        "sha256rnds2 %xmm4, %xmm3; pclmulqdq $0, %xmm4, %xmm3; lddqu (%rdi), %xmm3",
    ],
    "xmm0": ["pcmpistrm $0, %xmm2, %xmm3", "pcmpestrm $0, %xmm2, %xmm3"],  # a hidden operand
    "xmm1, xmm8-xmm9, xmm15": [
        "por %xmm0, %xmm1; por %xmm0, %xmm8; por %xmm0, %xmm9; por %xmm0, %xmm15"
    ],
    "xmm3, SSE math": [f"{name} %xmm4, %xmm3" for name in MATHEMATICS]
    + ["cvtsi2sd %rax, %xmm3", "roundsd $4, %xmm4, %xmm3", "dpps $1, %xmm4, %xmm3"],
    "SSE math": ["ucomisd %xmm2, %xmm3", "comiss (%rdi), %xmm3", "cvttsd2si (%rdi), %rax"],
    "MXCSR": ["ldmxcsr (%rdi)", "stmxcsr (%rdi)", "vldmxcsr (%rdi)", "vstmxcsr (%rdi)"],
    "x87": [
        *("fld1", "fnstsw %ax", "fnstcw (%rdi)", "fldcw (%rdi)", "fwait", "fninit", "fnop"),
        *("fisttpl (%rdi)", "fcmove %st(1), %st", "fnsave (%rdi)", "emms", "femms"),
        *("movq %mm1, %rax", "pshufb %mm1, %mm2", "pfadd %mm1, %mm2", "movdq2q %xmm1, %mm1"),
    ],
    "xmm3, x87": ["movq2dq %mm1, %xmm3"],
    "xmm3, SSE math, x87": ["cvtpi2ps %mm1, %xmm3"],
    "MXCSR, x87": ["fxsave (%rdi)", "fxsave64 (%rdi)", "xsave (%rdi)", "xsavec64 (%rdi)"],
    f"{ALL_XMM}, MXCSR, x87": ["fxrstor (%rdi)", "fxrstor64 (%rdi)"],
    f"{ALL_XMM}, AVX, MXCSR, x87": ["xrstor (%rdi)"],
    "AVX": ["vzeroupper", "vmovups %ymm3, (%rdi)"],
    f"{ALL_XMM}, AVX": ["vzeroall"],
    "xmm3, AVX": [
        "vpaddd %ymm1, %ymm2, %ymm3",
        "vmovups (%rdi), %xmm3",
        "vbroadcastsd (%rdi), %ymm3",
    ],
    "xmm2-xmm3, AVX": ["vpgatherdd %ymm2, (%rdi,%ymm1), %ymm3"],  # it clears its mask
    "xmm3, AVX, SSE math": ["vfmadd132pd %ymm1, %ymm2, %ymm3", "vcvtph2ps %xmm1, %ymm3"],
    "FS": [
        *("mov %fs:0x28, %rax", "lods %fs:(%rsi), %al", "rdfsbase %rax", "wrfsbase %rax"),
        *("mov %eax, %fs", "pop %fs"),
    ],
    "everything": [
        *("vpaddd %zmm1, %zmm2, %zmm3", "vpaddd %xmm1, %xmm2, %xmm17", "kmovw %eax, %k1"),
        # Data among the code, which may hide an instruction.
        "jmp 1f; .byte 0x06; 1:",
        "jmp 1f; .byte 0xb8; 1: fld1; fld1",
        "lea 1f(%rip), %rax; jmp *%rax; .byte 0xb8; 1: fld1; fld1",
        "ret; .byte 0xb8; hidden: fld1; fld1",
        "ret; .byte 0xb8; 1: fld1; fld1; .data; .quad 1b; .text",
        "mov 1f(%rip), %eax; ret; 1: .long 0x90909090",
        "ret; .type table, @object; table: .long 0x90909090; .size table, 4",
    ],
}


@pytest.mark.parametrize(
    ("code", "words"), [(code, words) for words, codes in INSTRUCTIONS.items() for code in codes]
)
def test_what_code_uses(tmp_path, code, words):
    source = f".globl _start\n_start: {code}; ret\n"
    subprocess.run(["as", "-o", "x.o"], input=source, text=True, cwd=tmp_path, check=True)
    subprocess.run(["ld", "-pie", "--no-dynamic-linker", "x.o"], cwd=tmp_path, check=True)
    assert uses.find(tmp_path / "a.out")[1].partition(", since there may be data")[0] == words


def word_of(path):
    with path.open("rb") as file:
        elf = ELFFile(file)
        (symbol,) = elf.get_section_by_name(".symtab").get_symbol_by_name("__chcore_uses")
        file.seek(next(elf.address_offsets(symbol["st_value"])))
        return int.from_bytes(file.read(4), "little")


SERVERS = ["procmgr", "fs", "ramdisk", "pipe", "socket", "tcpip", "loopback"]
DRIVERS = ["virtio-blk", "virtio-net"]
EXAMPLES = [source.stem for source in sorted((ROOT / "examples").glob("*/*.c"))]


@pytest.mark.parametrize("name", [*SERVERS, *DRIVERS, "httpd", "httpload", *EXAMPLES])
def test_stock_programs_get_the_gate_that_bench_measures(name):
    assert word_of(BUILD / "programs/bench") == STOCK
    assert uses.find(BUILD / "programs" / name)[1] in ("xmm0-xmm1", "xmm0")
    assert word_of(BUILD / "programs" / name) & ~STOCK == 0


def test_the_benchmark_of_everything_uses_everything():
    assert word_of(BUILD / "programs/bench-everything") == EVERYTHING


COMMON_FUNCTIONS = """
    printf fprintf snprintf asprintf vsnprintf dprintf swprintf puts perror fopen fgets fread fwrite
    strtol strtoull atoi malloc calloc realloc free aligned_alloc memcpy memmove memset
    memcmp memchr strlen strcmp strncpy strstr strchr strdup strtok_r strerror qsort bsearch rand
    time gmtime_r localtime_r mktime strftime ctime clock_gettime gettimeofday nanosleep getenv
    open read write stat opendir readdir poll select pipe socket connect send recv getaddrinfo
    pthread_create pthread_mutex_lock pthread_cond_wait pthread_key_create sigaction raise
    posix_spawn waitpid mmap getopt_long regcomp regexec abort exit
"""


def test_a_new_server_may_call_most_of_libc(tmp_path):
    chcore("new", "busy", cwd=tmp_path).check()
    folder = tmp_path / "busy"
    kept = ",".join(f"--require-defined={name}" for name in COMMON_FUNCTIONS.split())
    compiler = f"CHCORE={ROOT / 'tools/chcore'}"
    makefile = folder / "Makefile"
    makefile.write_text(makefile.read_text() + f"CFLAGS += -Wl,{kept}\n")
    subprocess.run(["make", "-s", compiler, "bin/busy"], cwd=folder, check=True)
    assert word_of(folder / "bin/busy") == STOCK
    assert (
        chcore("scan", "--uses", "bin/busy", cwd=folder).check().stdout == "bin/busy: xmm0-xmm1\n"
    )


def test_a_stripped_program_gets_its_word(tmp_path):
    source = "volatile long double x; int main(void) { return x > 1; }"
    with compile_program(tmp_path, "x", source, "-s").open("rb") as file:
        word = ELFFile(file).get_section_by_name(".chcore.uses").data()
    assert int.from_bytes(word, "little") == STOCK | 0x80000


def test_a_program_may_state_its_word(tmp_path):
    source = "#include <chcore/uses.h>\nCHCORE_USES(USES_X87); int main(void) { return 0; }"
    assert word_of(compile_program(tmp_path, "x", source)) == 0x80000


def test_without_the_step_the_word_is_everything(tmp_path):
    archive = BUILD / "sysroot/lib/libchcore.a"
    subprocess.run(["ar", "x", archive, "uses_word.c.o"], cwd=tmp_path, check=True)
    with (tmp_path / "uses_word.c.o").open("rb") as file:
        word = ELFFile(file).get_section_by_name(".chcore.uses").data()
    assert int.from_bytes(word, "little") == EVERYTHING


def test_scan_refuses_what_is_no_program(tmp_path):
    (tmp_path / "notes").write_text(
        "This is only text, and long enough to be an ELF header too.\n" * 2
    )
    result = chcore("scan", "--uses", "notes", cwd=tmp_path)
    assert result.status == 2 and "notes: not an ELF" in result.stderr
