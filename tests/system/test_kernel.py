"""The kernel's calls, the domains, and what a user sees when a program goes wrong."""

import re

import pytest

from harness import (
    BUILD,
    ROOT,
    add_qemu_flags,
    case_names,
    compile_program,
    guest_cases,
    parse_cases,
    run,
    run_each,
)

test_domains = guest_cases("domains")
test_syscalls_in_ring_3 = guest_cases("syscalls")
test_syscalls_in_a_domain = guest_cases("syscalls", "lift syscalls")

CRASHER = r"""
#include <string.h>
static int deep(volatile int n) { volatile char pad[1024] = {0}; return deep(n + 1) + pad[0]; }
int main(int argc, char **argv)
{
    volatile int zero = argc - 2;
    if (!strcmp(argv[1], "null")) *(volatile int *)16 = 1;
    if (!strcmp(argv[1], "constant")) *(volatile char *)"text" = 1;
    if (!strcmp(argv[1], "data")) ((void (*)(void))argv)();
    if (!strcmp(argv[1], "stack")) return deep(0);
    if (!strcmp(argv[1], "trap")) __builtin_trap();
    if (!strcmp(argv[1], "wild")) return *(volatile int *)0x8000000000000000;
    return argc / zero;
}
"""
CRASHES = {
    "null": (139, "page fault: tried to write 0x10, where nothing is mapped"),
    "constant": (139, "which is read-only"),
    "data": (139, "which is not code"),
    "stack": (139, "stack overflow"),
    "trap": (132, "invalid instruction"),
    "wild": (139, "general-protection fault"),
    "divide": (136, "division error"),
}

USES_KEYS = r"""
#include <chcore/process.h>
#include <stdio.h>
#include <unistd.h>
static unsigned pkru(void)
{
    unsigned value;
    __asm__ volatile("rdpkru" : "=a"(value) : "c"(0) : "rdx");
    return value;
}
int main(void)
{
    __asm__ volatile("wrpkru" : : "a"(0xfff0), "c"(0), "d"(0));
    for (deadline_t end = clock_now() + 30000000; clock_now() < end;)
        continue;
    usleep(1000);
    long listed = process_find("tcpip", NULL);
    printf("%x %d\n", pkru(), listed > 0);
}
"""

ACROSS_A_SEAM = r"""
__asm__(".text; .globl main; main: xor %eax, %eax; ret;"
        ".balign 4096; .skip 4095, 0x90; .byte 0x0f, 0x22, 0x18");
"""


def test_a_crash_is_reported_with_process_placement_address_and_reason(tmp_path):
    program = compile_program(tmp_path, "crasher", CRASHER)
    commands = {(kind, lift): f"{lift} crasher {kind}" for kind in CRASHES for lift in ("", "lift")}
    log = run("; ".join(f"{c}; echo $?" for c in commands.values()), add={"/bin/crasher": program})
    reports = re.findall(r"crasher \(pid \d+, placed (\w+).*\) crashed at 0x\w+: (.*)", log.stderr)
    statuses = [int(line) for line in log.lines if line.isdigit()]
    for (kind, lift), (placement, reason), status in zip(commands, reports, statuses, strict=True):
        assert placement == ("kernel" if lift else "user")
        assert status == CRASHES[kind][0]
        assert CRASHES[kind][1] in reason


def test_a_program_that_uses_keys_keeps_its_pkru_in_ring_3_and_gets_no_domain(tmp_path):
    program = compile_program(tmp_path, "keys", USES_KEYS)
    results = run_each({"run": "keys", "lift": "lift keys"}, add={"/bin/keys": program})
    assert results["run"].stdout == "fff0 1\n"
    assert results["lift"].status != 0
    assert "WRPKRU" in results["lift"].stdout


def test_the_scanner_sees_across_a_page_seam(tmp_path):
    program = compile_program(tmp_path, "seam", ACROSS_A_SEAM)
    results = run_each({"run": "seam", "lift": "lift seam"}, add={"/bin/seam": program})
    assert results["run"].status == 0
    assert results["lift"].status != 0
    assert "MOV to CR3" in results["lift"].stdout


def test_interrupts_arrive_on_an_isa_line(monkeypatch, tmp_path):
    add_qemu_flags(monkeypatch, tmp_path, "-device edu")
    add = {"/bin/procmgr": BUILD / "tests" / "guest" / "isa_line"}
    result = run("true", add=add, options=["--accel", "tcg", "--cpus", 2]).check()
    names = case_names(ROOT / "tests" / "guest" / "isa_line")
    assert parse_cases(result.stdout) == dict.fromkeys(names)


@pytest.mark.parametrize("memory", ["64M", "5G"])
def test_it_boots_with_little_memory_and_with_memory_above_4_gib(memory):
    result = run("httpload -n 20 --json; free --json", options=["--memory", memory]).check()
    load, free = result.json()
    assert load["failed"] == 0
    assert (free["free_bytes"] > 4 << 30) == (memory == "5G")
