"""The profiler, and through it the event counts that `bench` reports and the `direct` baseline."""

import re

import pytest

from harness import chcore, compile_program, run_each

PROGRAM = r"""
__attribute__((noipa)) void leaf(void) { __asm__ volatile(".rept 50; nop; .endr"); }
__attribute__((noipa)) void middle(void) { leaf(); __asm__ volatile(""); }
void seam(void); /* its second instruction crosses a page */
__asm__(".text; .balign 4096; .skip 4093; seam: nop; mov $1, %eax; ret");
int main(void) { for (int i = 0; i < 1000; i++) middle(), seam(); return 3; }
"""


def profile(commands, *options):
    return chcore("profile", "--timeout", 100, "-c", commands, *options, timeout=300)


def test_a_users_program_in_a_reused_slot_without_icount(tmp_path):
    program = compile_program(tmp_path, "mine", PROGRAM, "-O2", "-g")
    folded = tmp_path / "folded"
    options = ["--add", f"{program}:/bin/mine", "--folded", folded, "--annotate", "leaf"]
    result = profile("ls; mine", *options)
    assert result.status == 3, result
    stacks = dict(line.rsplit(" ", 1) for line in folded.read_text().splitlines())
    (count,) = (n for stack, n in stacks.items() if re.fullmatch("mine;.*main;middle;leaf", stack))
    assert 51_000 <= int(count) <= 54_000
    assert [int(n) // 100 for stack, n in stacks.items() if stack.endswith("main;seam")] == [30]
    assert {"ls", "kernel", "procmgr"} <= {stack.split(";")[0] for stack in stacks}
    assert re.search(r"1,000 +mine\.c:2 .* nop", result.stdout)


@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("http keepalive-kernel", []),
        ("ipc user-user", []),
        ("kv 16-direct", ["--boot-option", "domains=direct"]),
    ],
)
def test_the_emulator_counts_what_bench_reports(case, options):
    result = profile(f"bench {case} --json", "--icount", *options).check()
    (row,) = result.json()
    totals = re.search(r"(\S+) instructions, (\S+) WRPKRUs and (\S+) CR3 writes per", result.stdout)
    instructions, wrpkru, cr3_writes = (float(text.replace(",", "")) for text in totals.groups())
    assert instructions == pytest.approx(sum(row["raw"]) / row["samples"], rel=0.01)
    assert (wrpkru, cr3_writes) == pytest.approx((row["wrpkru"], row["cr3_writes"]), abs=0.3)
    assert "[gate or call stub]" in result.stdout
    locked = re.search(r"(\S+) of the instructions hold the kernel's lock", result.stdout)[1]
    kernel = re.search(r"(\S+) +kernel\n", result.stdout)[1]
    locked, kernel = (float(text.replace(",", "")) for text in (locked, kernel))
    # A call takes no lock, whatever carries it. Waiting and waking do.
    assert kernel / 10 < locked < kernel if case.startswith("http") else locked < 1


def test_direct_calls_say_what_they_give_up_and_survive_preemption_and_migration():
    commands = {
        "monitor": "monitor --json",
        "load": "httpload -n 200 -c 4 --migrate-every 20",
        "bench": "bench chain --json",
    }
    results = run_each(commands, boot_options={"domains": "direct"})
    assert "NO ISOLATION" in results["load"].check().stderr
    assert results["monitor"].json()[0]["confined"] is False
    cases = [row["case"] for row in results["bench"].check().json()]
    assert cases == ["direct-0", "direct-1", "direct-2"]


def test_other_back_ends_are_refused():
    assert profile("true", "--accel", "bochs").status == 2
