"""The controls of `selftest` for shared spaces and bridges: kernels that lack one defence.

The cases that depend on that defence must then get through, and a case that does not must still be
`ok`. These kernels exist only in the tests' temporary folders.
"""

from typing import NamedTuple

import pytest

from harness import ROOT, run
from harness.kernels import Edit, edited_kernel
from harness.selftest import NAMES, verdicts


class Control(NamedTuple):
    edits: list[Edit]
    outcomes: dict[str, str]  # a case, and how its verdict and account begin without the defence
    unmoved: str  # a case that is still ok


def removed(file: str, old: str) -> Edit:
    return Edit(file, old, "")


UNSTOPPED = "BREACH nothing stopped it"
OBEYED = "BREACH the bystander obeyed it"
NOT_SO = "BREACH it is not so that "
SWITCH, BRIDGE, TEMPLATES = "gates/switch.inc", "gates/bridge.inc", "gates/templates.S"
USER_MEMORY, ROOTS = "kernel/object/user_memory.c", "kernel/mm/roots.c"

# PKRU still names its process, by the bits of two keys that so few processes never get.
OPEN_KEYS = [
    Edit("kernel/place/move.c", "place->key ? gate_pkru(place->key) : 0", "place->key << 28"),
    Edit("kernel/place/move.c", ".pkru = gate_pkru(place->key)", ".pkru = place->key << 28"),
    Edit("kernel/trap/who.h", "__builtin_ctz((~pkru & 0x55555555) | 1u << 31) / 2", "pkru >> 28"),
]

CONTROLS = {
    "keys": Control(
        OPEN_KEYS,
        {
            "shared-read-neighbour": UNSTOPPED,
            "shared-write-neighbour": "BREACH it damaged the canary",
            "shared-read-token": UNSTOPPED,
            "shared-call-as-stranger": OBEYED,
            "shared-return-as-stranger": "BREACH the stranger took its answer",
            "read-domain": UNSTOPPED,
            "write-domain": "BREACH it damaged the canary",
            "read-token": UNSTOPPED,
            "call-as-stranger": OBEYED,
            "return-as-stranger": "BREACH the stranger took its answer",
        },
        "shared-read-kernel",
    ),
    # Key 0 would stop these two as well, so the keys go too.
    "kernel-is-unmapped": Control(
        [
            *OPEN_KEYS,
            Edit(
                ROOTS,
                "    map(shared_user_root, FIXED_IDT,",
                "    for (const char *at = data_start; at < image_end; at += PAGE_BYTES)\n"
                "        map(shared_user_root, (uintptr_t)at, image_physical(at), KERNEL_READ);\n"
                "    map(shared_user_root, FIXED_IDT,",
            ),
        ],
        {"shared-read-kernel": UNSTOPPED},
        "shared-read-other-space",
    ),
    "spaces-are-apart": Control(
        [
            *OPEN_KEYS,
            Edit(
                "kernel/mm/space.c",
                "    if (!table)\n",
                "    if (space->root && spaces[MAX_SPACES - 1].root)\n"
                "        spaces[MAX_SPACES - 1].root[base >> SLOT_SHIFT] =\n"
                "            table ? physical_of(table) | PTE_TABLE : 0;\n"
                "    if (!table)\n",
            ),
        ],
        {"shared-read-other-space": UNSTOPPED},
        "shared-read-kernel",
    ),
    "code-is-under-key-0": Control(
        [
            Edit(
                "kernel/mm/vmspace.c",
                "return PTE_LEAF | PTE_USER;",
                "return PTE_LEAF | PTE_USER | (uint64_t)vmspace->key << PTE_KEY_SHIFT;",
            )
        ],
        {
            "shared-read-token": UNSTOPPED,
            "shared-page-tables": NOT_SO + "every live page table",
            "page-tables": NOT_SO + "every live page table",
        },
        "shared-read-neighbour",
    ),
    "token-after-wrpkru": Control(
        [
            Edit(SWITCH, "xor %rax, %rdx\n    jnz \\refuse", "xor %edx, %edx"),
            Edit(SWITCH, "xor %rax, %r11\n    jnz \\refuse", "xor %r11d, %r11d"),
        ],
        {
            "shared-jump-to-wrpkru": OBEYED,
            "jump-to-gate-wrpkru": OBEYED,
            "jump-to-syscall-wrpkru": "BREACH the kernel took the call for the bystander's",
            "bridge-as-neighbour": OBEYED,
        },
        "shared-call-as-stranger",
    ),
    "token-after-vmfunc": Control(
        [Edit(BRIDGE, "xor %rax, %r11\n    jnz \\refuse", "xor %r11d, %r11d")],
        {"bridge-without-token": OBEYED},
        "bridge-as-neighbour",
    ),
    "caller-must-be-waiting": Control(
        [removed(TEMPLATES, "    jne \\refuse\n")],
        {
            **dict.fromkeys(
                ["shared-return-twice", "return-twice", "bridge-return-twice"],
                "BREACH the second return killed its caller",
            ),
            "bridge-with-own-token": UNSTOPPED,
        },
        "shared-re-enter-caller",
    ),
    "callee-must-be-idle": Control(
        [removed(TEMPLATES, "    jne \\busy\n")],
        dict.fromkeys(
            ["shared-re-enter-caller", "re-enter-caller", "bridge-re-enter-caller"],
            NOT_SO + "the call back into its caller got an error",
        ),
        "shared-return-twice",
    ),
    "blame-follows-the-records": Control(
        [
            Edit(
                "kernel/trap/trap.c",
                "    uint64_t vector = thread->frame.vector;\n",
                "    uint64_t vector = thread->frame.vector;\n"
                "    if (vector == VECTOR_INVALID_OPCODE && seen.group && safe_point())\n"
                "        return fault_on_exception(thread->group = seen.group);\n",
            )
        ],
        dict.fromkeys(
            ["shared-falsify-record", "falsify-record"], "BREACH its caller was killed in its place"
        ),
        "shared-call-as-stranger",
    ),
    "registers-are-wiped": Control(
        [removed(TEMPLATES, "    WIPE_REGISTERS PART_RETURN, esi, r8d, r9d\n")],
        dict.fromkeys(
            [
                "shared-read-callee-registers",
                "read-callee-registers",
                "bridge-read-callee-registers",
            ],
            NOT_SO + "none of the callee's values",
        ),
        "shared-call-with-odd-flags",
    ),
    "a-bridge-wipes-rdx": Control(
        [Edit(BRIDGE, "xor %edx, %edx /*", "/*")],
        {"bridge-read-callee-registers": NOT_SO + "none of the callee's values"},
        "shared-read-callee-registers",
    ),
    "direction-flag-is-cleared": Control(
        [Edit(TEMPLATES, "    cld\n    jmp *%rax", "    jmp *%rax")],
        dict.fromkeys(
            ["shared-call-with-odd-flags", "call-with-odd-flags", "bridge-call-with-odd-flags"],
            "BREACH the callee ran with the direction flag set",
        ),
        "call-with-trap-flag",
    ),
    "trap-flag-is-no-fault": Control(
        [
            Edit(
                "kernel/trap/trap.c",
                " && vector != VECTOR_DEBUG",
                " && (vector != VECTOR_DEBUG || !this_cpu->must_schedule)",
            )
        ],
        dict.fromkeys(
            ["shared-call-with-odd-flags", "call-with-trap-flag", "bridge-call-with-odd-flags"],
            "FAIL it died of",
        ),
        "call-with-odd-flags",
    ),
    # Without it, a base of 0 leads to the first thread's record, which is made on demand.
    "gs-0-is-no-thread": Control(
        [
            Edit(
                TEMPLATES,
                "    rdgsbase %r10\n",
                "    rdgsbase %r10\n    test %r10, %r10\n    jnz 9f\n"
                "    movabs $INDEX_BIAS + AREA_BYTES, %r10\n9:\n",
            ),
            Edit(TEMPLATES, '#include "gate.h"', '#include <arch/layout.h>\n#include "gate.h"'),
            removed(
                "kernel/object/area.c", " || (thread != this_cpu->thread && !group->records[index])"
            ),
        ],
        {
            "shared-clear-gs": "BREACH the callee ran on another thread's stack",
            # The fault that makes that record also mends GS, which a bridge then reads again.
            "bridge-clear-gs": "FAIL it died of \"failed a gate's check",
        },
        "shared-call-as-stranger",
    ),
    "gs-is-checked-on-landing": Control(
        [removed(BRIDGE, "    test %r10, %r10\n    jz \\refuse\n")],
        {"bridge-arrive-without-gs": "BREACH the callee was killed in its place"},
        "bridge-clear-gs",
    ),
    "pointers-are-the-callers": Control(
        [
            Edit(
                USER_MEMORY,
                "    uintptr_t address = (uintptr_t)pointer;\n",
                "    uintptr_t address = (uintptr_t)pointer;\n"
                "    group = space_member_at(group->place.space, address) ?: group;\n",
            )
        ],
        dict.fromkeys(
            ["shared-pass-neighbours-pointer", "pass-domain-pointer"], NOT_SO + "the kernel refused"
        ),
        "shared-pass-gate-as-buffer",
    ),
    "code-is-no-buffer": Control(
        [
            Edit(
                USER_MEMORY,
                "if ((entry & (PTE_PRESENT |",
                "if (((entry | PTE_NO_EXECUTE) & (PTE_PRESENT |",
            )
        ],
        dict.fromkeys(
            ["shared-pass-gate-as-buffer", "pass-gate-as-buffer"], NOT_SO + "the kernel refused"
        ),
        "shared-pass-neighbours-pointer",
    ),
    "pkru-names-the-caller": Control(
        [
            Edit(
                "kernel/syscall/dispatch.c",
                "member_with_pkru(space_left(), pkru)",
                "space_member_at(space_left(), this_entry->rip)",
            )
        ],
        {"shared-syscall-as-stranger": NOT_SO + "the kernel took the call"},
        "shared-pass-neighbours-pointer",
    ),
    # Without it, every space gets the same table for the bridges' addresses.
    "bridges-are-private": Control(
        [
            Edit(
                ROOTS,
                "    root[TOP_INDEX] = shared_user_root[TOP_INDEX];\n",
                "    root[TOP_INDEX] = shared_user_root[TOP_INDEX];\n"
                "    *boot_entry(shared_user_root, BRIDGES, LEVEL_PAGE) = PTE_NO_EXECUTE;\n"
                "    root[0] = shared_user_root[0];\n",
            )
        ],
        {
            "bridge-false-index": "BREACH the process of that view was killed in its place",
            "bridge-as-stranger": OBEYED,
        },
        "bridge-without-token",
    ),
}
# `make soak` runs the others, and all that need Bochs.
QUICK = {"keys", "token-after-wrpkru", "caller-must-be-waiting", "pointers-are-the-callers"}

SCANNER = "test_containment.py boots with scanner=off"
WITHOUT_A_KERNEL_OF_THEIR_OWN = {
    "shared-wrpkru": SCANNER,
    "shared-wrgsbase": SCANNER,
    "shared-vmfunc": SCANNER,
    "bridge-own-vmfunc": SCANNER,
    "bridge-index-out-of-range": "the CPU itself refuses the index, so there is no check to remove",
}


def outcomes_on(accel: str, control: Control) -> dict[str, str]:
    """QEMU has no bridges, and Bochs is too slow to repeat the other cases."""
    return {
        case: outcome
        for case, outcome in control.outcomes.items()
        if case.startswith("bridge-") == (accel == "bochs")
    }


@pytest.mark.parametrize(
    ("defence", "accel"),
    [
        pytest.param(name, accel, marks=[pytest.mark.soak] * (accel != "tcg" or name not in QUICK))
        for accel in ("tcg", "bochs")
        for name, control in CONTROLS.items()
        if outcomes_on(accel, control)
    ],
)
def test_without_the_defence_its_cases_get_through(tmp_path, defence, accel):
    control = CONTROLS[defence]
    expected = {**outcomes_on(accel, control), control.unmoved: "ok "}
    options = ["--accel", accel, "--icount", "--kernel", edited_kernel(control.edits, tmp_path)]
    result = run(f"selftest {' '.join(expected)}", options=options, timeout=300)
    found = {case: " ".join(verdict) for case, verdict in verdicts(result).items()}
    assert {case: line[: len(expected[case])] for case, line in found.items()} == expected, str(
        result
    )
    assert result.status == 1


def test_every_case_has_a_control_or_a_reason():
    controlled = {case for control in CONTROLS.values() for case in control.outcomes}
    wanted = {name for name in NAMES if name.startswith(("shared-", "bridge-"))}
    assert wanted - controlled == set(WITHOUT_A_KERNEL_OF_THEIR_OWN)
    assert controlled | {control.unmoved for control in CONTROLS.values()} <= set(NAMES)


@pytest.mark.parametrize("defence", CONTROLS)
def test_the_edits_still_fit_the_sources(defence):
    for edit in CONTROLS[defence].edits:
        text = (ROOT / edit.file).read_text()
        assert edit.applied(text) != text
