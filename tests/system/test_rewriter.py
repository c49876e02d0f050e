"""procmgr rewrites a program as it loads it, or says why it cannot."""

import re

import pytest

from harness import chcore, compile_program, run, run_each

ACCIDENTAL = r"""
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static char table[16];
static unsigned long accidents(void)
{
    unsigned long wide;
    unsigned narrow, sum = 1;
    __asm__ volatile("movl $0xef010f, %0" : "=r"(narrow));
    __asm__ volatile("movabs $0xd8220f0000d4010f, %0" : "=r"(wide));
    __asm__ volatile("movb $7, 0x82380f(%0)" : : "r"((long)table - 0x82380f) : "memory");
    __asm__ volatile("rol $15, %%esi; add %%edi, %%esi" : "+S"(sum) : "D"(2) : "cc");
    return wide + narrow + sum + table[0];
}
int main(int argc, char **argv)
{
    printf("%lx %d\n", accidents(), getpid());
    fflush(stdout);
    for (unsigned long first = accidents(); argc > 1 && argv[1][0] == 'w'; usleep(1000))
        if (accidents() != first)
            abort();
    if (argc > 1)
        __asm__ volatile("movb $7, 0x82380f(%0)" : : "r"(0L));
    return 42;
}
"""
ANSWER = f"{0xD8220F0000D4010F + 0xEF010F + (1 << 15) + 2 + 7:x}"

# The accident comes first, so it is the sequence that the kernel reports.
STUBBORN = r"""
#include <stdio.h>
#include <unistd.h>
unsigned accident(void);
__asm__(".text; accident: mov $0xef010f, %eax; ret; " CULPRIT);
int main(int argc, char **argv)
{
    printf("%x\n", accident());
    fflush(stdout);
    return argc > 1 ? (int)sleep(100) : (int)(culprit() >> 24);
}
"""
CULPRITS = {
    "keys": (
        ".type culprit, @function; culprit: xor %eax, %eax; xor %ecx, %ecx; xor %edx, %edx;"
        "wrpkru; ret; .size culprit, . - culprit",
        r"WRPKRU at 0x\w+ \(culprit\+0x6\).*deliberate",
    ),
    "table": (
        "culprit: mov numbers(%rip), %eax; ret; numbers: .long 0xd8220f",
        r"MOV to CR3 at 0x\w+ \(numbers\+0x0\).*data",
    ),
}


def stubborn(culprit):
    return f'#define CULPRIT "{culprit}"\nunsigned culprit(void);\n{STUBBORN}'


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rewriter")
    sources = {"lucky": ACCIDENTAL, **{name: stubborn(c) for name, (c, _) in CULPRITS.items()}}
    built = {name: compile_program(folder, name, text, "-O2") for name, text in sources.items()}
    built["stripped"] = compile_program(folder, "stripped", ACCIDENTAL, "-O2", "-s")
    built["ready"] = folder / "ready"
    chcore("rewrite", built["lucky"], "-o", built["ready"]).check()
    return built


@pytest.fixture(scope="module")
def results(programs):
    commands = {
        "lift": "lift lucky",
        "stripped": "lift stripped",
        "ready": "lift ready",
        "crash": "lift lucky crash",
        "migrate": "lucky wait & sleep 1; migrate $! kernel; sleep 0.1; ps --json; kill $!",
        "procmgr": "migrate procmgr kernel && lift lucky; migrate procmgr user",
    }
    for name in CULPRITS:
        commands[f"run {name}"] = name
        commands[f"lift {name}"] = f"lift {name}"
        commands[f"migrate {name}"] = f"{name} wait & sleep 1; migrate $! kernel; echo $?; kill $!"
    return run_each(commands, add={f"/bin/{name}": path for name, path in programs.items()})


@pytest.mark.parametrize("case", ["lift", "stripped", "ready"])
def test_a_program_with_accidental_sequences_runs_in_a_domain(programs, results, case):
    assert len(chcore("scan", programs["lucky"]).lines) >= 5
    assert (results[case].status, results[case].stdout.split()[0]) == (42, ANSWER), results[case]


def test_it_migrates_from_ring_3_under_the_pid_it_sees(results):
    result = results["migrate"]
    pid = int(re.search(rf"{ANSWER} (\d+)", result.stdout)[1])
    assert [(p["pid"], p["placement"]) for p in result.json() if p["name"] == "lucky"] == [
        (pid, "kernel")
    ]
    assert f"{pid} moved to kernel" in result.stdout


def test_a_fault_in_a_moved_instruction_is_reported_as_such(results):
    assert results["crash"].status == 139
    assert re.search(r"lucky .* #0 0x\w+ \(a trampoline", results["crash"].stderr)


def test_procmgr_is_clean_and_rewrites_from_a_domain(results):
    assert "procmgr moved to kernel" in results["procmgr"].stdout
    assert ANSWER in results["procmgr"].check().stdout


def test_only_what_the_kernel_found_unclean_is_rewritten(results):
    rewritten = set(re.findall(r"(\S+) \(pid \d+\): accidental sequences", results["lift"].stderr))
    assert rewritten == {"lucky", "stripped"}


@pytest.mark.parametrize("name", CULPRITS)
def test_what_has_to_stay_runs_in_ring_3_and_is_refused_a_domain(programs, results, name):
    assert (results[f"run {name}"].status, results[f"run {name}"].stdout) == (0, "ef010f\n")
    assert results[f"lift {name}"].status == 126
    assert results[f"migrate {name}"].stdout.count("\n1\n") == 1
    address = chcore("scan", "--json", programs[name]).json()[-1]["address"]
    for command in ("lift", "migrate"):
        said = results[f"{command} {name}"].stdout
        assert re.search(CULPRITS[name][1], said), said
        assert f" at {address:#x} " in said


STOPWATCH = r"""
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        pid_t pid;
        int status;
        unsigned long start = __builtin_ia32_rdtsc();
        if (posix_spawnp(&pid, argv[i], 0, 0, (char *[]){argv[i], 0}, (char *[]){0}) ||
            waitpid(pid, &status, 0) != pid || status)
            return 1;
        printf("%llu\n", __builtin_ia32_rdtsc() - start);
    }
}
"""
# 1 MiB of four-byte instructions, as code or as data.
BULKY = r"""
extern char bulk[];
__asm__(".section " SECTION "; .type bulk, @function; bulk: .fill 1 << 18, 4, 0x08478b48;"
        "mov $" CONSTANT ", %eax; ret; .size bulk, . - bulk; .text");
int main(void) { __asm__ volatile("" : : "r"(bulk)); }
"""


def test_a_clean_program_costs_one_scan_and_no_decoding(tmp_path):
    kinds = {"data": (".rodata", 1), "clean": (".text", 1), "unclean": (".text", 0xEF010F)}
    files = {"/bin/stopwatch": compile_program(tmp_path, "stopwatch", STOPWATCH)}
    for name, (section, constant) in kinds.items():
        flags = (f'-DSECTION="{section}"', f'-DCONSTANT="{constant}"')
        files[f"/bin/{name}"] = compile_program(tmp_path, name, BULKY, *flags)
    result = run("stopwatch data data clean unclean", add=files, options=["--icount"]).check()
    _, data, clean, unclean = map(int, result.lines)
    print(f"instructions: data {data:,}, clean {clean:,}, unclean {unclean:,}")
    # One pass of the kernel's scanner takes 1.5 instructions a byte, so a second would not fit.
    assert 0 < clean - data < 5 << 19
    assert unclean > 5 * clean


def test_bench_start_has_only_its_second_case_rewritten():
    result = run("bench start --json").check()
    assert [row["case"] for row in result.json()] == ["clean-1m", "rewrite-1m"]
    runs = result.json()[1]["samples"] + 2  # with those that warm up
    assert result.stderr.count("accidental sequences rewritten: 1\n") == runs
