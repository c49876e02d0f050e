"""A program is never silently changed: not by the rewriter's work, and not by its failure."""

import re

import pytest

from harness import BUILD, chcore, compile_program, run_each

OWN = "b8 0f 01 ef 2a c3"

# The table passes for a function, and holds WRPKRU's bytes.
READER = r"""
#include <chcore/process.h>
#include <chcore/slot.h>
#include <stdio.h>
#include <unistd.h>
__asm__(".text; .type table, @function; table: .byte 0xb8, 0x0f, 0x01, 0xef, 0x2a, 0xc3;"
        ".size table, . - table");
extern const volatile unsigned char table[] __attribute__((visibility("hidden")));
const volatile unsigned char *volatile out_of_sight = table;
const char *volatile fault = "fault=.....";
static void await_ring(unsigned ring)
{
    while (current_ring() != ring)
        usleep(1000);
}
int main(int argc, char **argv)
{
    if (argc > 1 && fault)
        await_ring(0);
    if (argc > 2)
        await_ring(3);
    for (int i = 0; i < 6; i++)
        printf("%02x%c", TABLE[i], i < 5 ? ' ' : '\n');
}
"""

# The first sequence is moved together with a neighbour, and the second by way of an island.
BUSY = r"""
unsigned churn(unsigned rounds);
__asm__(".text; .type churn, @function; churn: push %rbx; xor %ebx, %ebx; push $-1; mov %rsp, %rsi;"
        "again: inc %ebx; lea 15(%rbx), %ebx; and (%rsi), %bl; inc %ebx;"
        "       test $1, %dil; jz 1f; test $2, %dil; jz 2f; test $4, %dil; jz 3f;"
        "1:     mov $15, %al;"
        "2:     and (%rsi), %bl;"
        "3:     lea (%rbx, %rdi, 4), %ebx; dec %edi; jnz again;"
        "mov %ebx, %eax; pop %rbx; pop %rbx; ret; .size churn, . - churn; .fill 16, 1, 0x90");
int main(void)
{
    for (unsigned first = churn(1000); churn(1000) == first;)
        continue;
}
"""

MOVER = r"""
#include <chcore/clock.h>
#include <chcore/process.h>
int main(void)
{
    for (int i = 0; i < 400; i++) {
        usys_sleep(clock_now() + 5000 + i * i % 101);
        if (process_migrate("busy", ~i & 1, NULL, NULL) != 1)
            return 1;
    }
}
"""

FAULTS = {
    "crash": "the rewriter failed: it ended with status 132",
    "spin": "the rewriter failed: it ran out of time",
    "greed": "the rewriter failed: it took too much memory",
    "calls": "no calls?[2J",
    "dirty": "the rewriter failed: its code did not pass the kernel's scan",
    "data": "the rewriter failed: its answer does not fit the program",
    "count": "the rewriter failed: its answer does not fit the program",
    "notes": "the rewriter failed: Invalid argument",
}

READ_ITS_CODE = r"it read its own code at 0x\w+, .* run it in ring 3 .* or move the data"
CONFIG = "/srv/boss kernel,admin,nowait,restarts=0 wait\n/srv/plain kernel,restarts=0\n"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    return {
        "/bin/plainly": compile_program(folder, "plainly", READER, "-O2", "-DTABLE=table"),
        "/bin/covertly": compile_program(folder, "covertly", READER, "-O2", "-DTABLE=out_of_sight"),
        "/bin/busy": compile_program(folder, "busy", BUSY, "-O2"),
        "/bin/mover": compile_program(folder, "mover", MOVER, "-O2"),
    }


@pytest.fixture(scope="module")
def results(programs):
    move = "sleep 0.01; migrate $! {} > /dev/null"
    commands = {
        "ring 3": "plainly; covertly",
        "lift plainly": "lift plainly",
        "lift covertly": "lift covertly",
        "migrate": f"covertly in & {move.format('kernel')}; wait $!",
        "and back": f"covertly in out & {move.format('kernel')}; {move.format('user')}; wait $!",
        "busy": "busy & sleep 0.001; mover && kill $!; wait $!",
        "admin": f"covertly in out & ps --json; {move.format('kernel')}; ps --json; kill $!",
        "trusted": "migrate boss kernel",
    }
    covertly = programs["/bin/covertly"]
    files = {**programs, "/etc/system.conf": CONFIG, "/srv/boss": covertly, "/srv/plain": covertly}
    # Only when it counts instructions does the emulator interrupt a thread at any of them.
    return run_each(commands, add=files, options=["--icount"])


def test_in_ring_3_a_program_reads_its_own_bytes(results):
    assert results["ring 3"].check().lines == [OWN, OWN]
    assert re.search(r"covertly \(pid \d+\): accidental sequences", results["ring 3"].stderr)


def test_it_reads_them_again_after_a_stay_in_a_domain(results):
    assert results["and back"].check().lines == [OWN]


def test_a_read_that_the_rewriter_can_see_is_refused_a_domain(results):
    assert results["lift plainly"].status == 126
    assert re.search(r"WRPKRU at 0x\w+ \(table\+0x1\).* it is data", results["lift plainly"].stdout)


@pytest.mark.parametrize("how", ["lift covertly", "migrate"])
def test_any_other_read_in_a_domain_ends_the_program_and_names_the_remedy(results, how):
    assert results[how].status == 139
    assert re.fullmatch(f"sh: covertly crashed: {READ_ITS_CODE}.*\n", results[how].stdout)


def test_so_does_one_by_a_configured_program(results):
    assert re.search(f"plain .*placed kernel.*{READ_ITS_CODE}", results["ring 3"].stderr)


def test_threads_that_are_stopped_inside_a_patch_migrate_both_ways(programs, results):
    assert len(chcore("scan", programs["/bin/busy"]).lines) >= 2
    assert results["busy"].status == 128 + 15, results["busy"]


def test_rewritten_code_never_runs_with_authority(results):
    rows = [row for row in results["admin"].json() if row["name"] == "covertly"]
    assert [(row["placement"], row["admin"]) for row in rows] == [("user", True), ("kernel", False)]
    refusal = "it is trusted, so only `chcore rewrite` may change it"
    assert results["trusted"].status == 1 and refusal in results["trusted"].stdout
    assert re.search(f"boss runs in ring 3 instead: .*{refusal}", results["trusted"].stderr)


@pytest.fixture(scope="module")
def faulty(programs):
    files = {"/lib/rewriter": BUILD / "tests" / "guest" / "faulty_rewriter", "/etc/system.conf": ""}
    commands = {}
    for fault in (*FAULTS, "wrong"):
        marker = f"fault={fault:\0<5}".encode()
        files[f"/bin/{fault}"] = (
            programs["/bin/covertly"].read_bytes().replace(b"fault=.....", marker)
        )
        # Giving up on a rewriter that spins takes seconds, so that is done only once.
        commands[fault] = f"lift {fault}" if fault == "spin" else f"{fault}; lift {fault}"
    return run_each({**commands, "left": "ps --json; free --json"}, add=files)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failing_rewriter_costs_a_program_its_domain_and_no_more(faulty, fault):
    *ring_3, refusal = faulty[fault].lines
    assert (ring_3, faulty[fault].status) == ([] if fault == "spin" else [OWN], 126)
    assert refusal.endswith(FAULTS[fault])


def test_wrong_code_from_the_rewriter_never_runs_in_ring_3(faulty):
    assert faulty["wrong"].lines[0] == OWN
    assert "crashed" in faulty["wrong"].lines[1]


def test_no_rewriter_is_left_behind(faulty):
    assert faulty["left"].check().json()[-1]["processes"] == 3
