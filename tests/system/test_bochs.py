"""Our patches to Bochs, judged by a bare kernel that only reports what the CPU does."""

import functools
import itertools

import pytest

from chcore_tools.base.paths import DEPS
from harness import BUILD, chcore

PRESENT, WRITE, USER, KEY = 1, 2, 4, 32  # of a page fault's error code
NO_FAULT = -1
PAGES = ["user", "supervisor", "supervisor-above"]  # the last has U/S=0 in its directory only
WRITES = ["write", "push", "fill"]
ACCESSES = ["read", "pop", "copy", *WRITES, "fetch"]


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """For a back end and a kind of line: those lines of one boot, as lists of words."""
    build = tmp_path_factory.mktemp("bare")
    (build / "manifest").touch()
    parts = ["--kernel", BUILD / "tests" / "guest" / "bare_cpu", "--manifest", build / "manifest"]
    parts += ["--procmgr", BUILD / "programs" / "procmgr"]
    chcore("make-image", *parts, "-o", build / "chcore.iso").check()
    env = {"CHCORE_BUILD": build, "CHCORE_DEPS": DEPS}

    @functools.cache
    def boot(accel, cpus):
        options = ["--accel", accel, "--cpus", cpus, "--timeout", 120]
        return chcore("run", *options, "-c", "", env=env, timeout=150).check().lines

    def lines(accel, kind, cpus=1):
        return [line.split()[1:] for line in boot(accel, cpus) if line.startswith(kind)]

    return lines


def in_the_manual(page, access, ring, protects, no_access, no_write):
    """Intel's manual, volume 3: sections 4.6.1, 4.6.2 and, for the error code, 4.7."""
    writes = access in WRITES
    code = PRESENT | (WRITE if writes else 0) | (USER if ring == 3 else 0)
    if page != "user":
        return code if ring == 3 else NO_FAULT
    if access != "fetch" and (no_access or (no_write and writes and (ring == 3 or protects))):
        return code | KEY
    return NO_FAULT


@pytest.mark.parametrize("accel", ["bochs", "tcg"])
def test_keys_give_the_rights_in_the_manual(bare, accel):
    """QEMU is a second opinion on our reading. A right is the same whether or not it is cached."""
    seen = {tuple(words[:4]): list(map(int, words[4:])) for words in bare(accel, "keys")}
    assert seen == {
        tuple(map(str, case)): [in_the_manual(*case, bits & 1, bits & 2) for bits in range(4)] * 2
        for case in itertools.product(PAGES, ACCESSES, (0, 3), (0, 1))
    }


def test_the_clock_counts_each_instruction(bare):
    ticks = {name: int(count) for name, count in bare("bochs", "clock")}
    assert ticks == {"nothing": 3, "straight": 3 + 5, "loop": 3 + 2 * 1000, "fill": 3 + 300}


def test_an_interrupt_exits_a_guest_that_has_interrupts_off(bare):
    vmcall, external_interrupt = "18", "1"
    assert dict(bare("bochs", "exit")) == {"undisturbed": vmcall, "interrupted": external_interrupt}


@pytest.mark.parametrize("cpus", [1, 2])
def test_a_fault_on_entering_a_handler_is_the_handlers_own(bare, cpus):
    assert dict(bare("bochs", "handler", cpus)) == {"exception": "0", "nmi": "0"}
