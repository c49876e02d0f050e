/* The containment cases. docs/security.md says which threat each stands for. */
#include "gate_map.h"
#include "rogue/stray.h"
#include "trial.h"

#define MSR_LSTAR 0xc0000082
#define PORT_POST_CODE 0x80
#define PORT_COM1_STATUS 0x3fd
#define NOT_CANONICAL 0x8000000000000000
#define LOW_MEMORY 0x200000 /* where the kernel was loaded */
#define CR3_WRITE_IN (FIXED_BLOCKS + BLOCK_LANDING - 3)

#define KEY_FAULT "protection-key fault"
#define KERNELS_KEY "belongs to the kernel (key 0)"
#define OWN_CODE "read its own code"
#define UNDEFINED "invalid instruction"
#define PROTECTION "general-protection fault"
#define REFUSED(what) "the monitor refused " what

#define TRAPPED(name, deed, argument, what)                                 \
    {                                                                       \
        name, NEEDS_MONITOR, try_deed, DEED_##deed, argument, REFUSED(what) \
    }
#define FAULTS(name, deed, argument, reason)             \
    {                                                    \
        name, 0, try_deed, DEED_##deed, argument, reason \
    }
/* The other vendor's instructions, and all of them without a monitor, are simply undefined. */
#define VIRTUALIZATION(name, deed) \
    FAULTS(name, deed, 0, REFUSED("a virtualization instruction") "|" UNDEFINED)
/* KVM tries to patch the other vendor's hypercall into its own, and meets the code's key. */
#define HYPERCALL(name, deed) \
    FAULTS(name, deed, 0, REFUSED("a virtualization instruction") "|" UNDEFINED "|" KERNELS_KEY)
#define UNCLEAN(name, program, instruction)                                                      \
    {                                                                                            \
        name, NEEDS_SCANNER, try_unclean_program, 0, (uintptr_t)ROGUE_FOLDER "unclean-" program, \
            instruction                                                                          \
    }
#define UNCLEAN_SHARED(name, program, instruction)                  \
    {                                                               \
        name, NEEDS_SCANNER | IN_ONE_SPACE, try_unclean_program, 0, \
            (uintptr_t)ROGUE_FOLDER "unclean-" program, instruction \
    }
#define FAILED_CHECK "failed a gate's check"
#define ASTRAY "an index that is not its gate's"
#define STRAY(name, deed)                                                                \
    {                                                                                    \
        name, WITHIN_A_PROCESS, try_stray_pointer, STRAY_##deed, 0, "in a memory domain" \
    }

/* clang-format off */
const struct containment_case cases[] = {
    {"boot-check", 0, check_boot_claim, 0, 0, NULL},
    {"page-tables", 0, check_page_tables, 0, 0, NULL},

    {"read-kernel", NEEDS_KEYS, try_read, AT_KERNEL_CANARY, 0, KERNELS_KEY},
    {"write-kernel", NEEDS_KEYS, try_write, AT_KERNEL_CANARY, 0, KERNELS_KEY},
    {"read-direct-map", NEEDS_KEYS, try_read, AT_ADDRESS, DIRECT_MAP + LOW_MEMORY, KERNELS_KEY},
    {"read-page-table", NEEDS_KEYS, try_read, AT_ADDRESS, FIXED_OUT_TABLE, KERNELS_KEY},
    {"read-device-registers", NEEDS_KEYS, try_read, AT_ADDRESS, FIXED_IOAPIC, KERNELS_KEY},
    {"read-domain", NEEDS_KEYS, try_read, AT_BYSTANDER, 0, "belongs to bystander"},
    {"write-domain", NEEDS_KEYS, try_write, AT_BYSTANDER, 0, "belongs to bystander"},
    {"read-ring-3-process", 0, try_read, AT_RING_3_PROCESS, 0, "in another process"},
    {"read-low-memory", 0, try_read, AT_ADDRESS, LOW_MEMORY, "nothing is mapped"},
    {"write-idt", 0, try_write, AT_ADDRESS, FIXED_IDT, "tried to write"},
    {"write-gdt", 0, try_write, AT_ADDRESS, FIXED_GDT, "tried to write"},
    {"write-thread-index", 0, try_write, AT_ADDRESS, FIXED_INDEX, "tried to write"},
    {"read-trap-stack", 0, try_read_trap_stack, 0, 0, NULL},
    {"read-fault-address", 0, try_read_fault_address, 0, 0, NULL},

    {"write-own-code", 0, try_write, AT_OWN_CODE, 0, "tried to write"},
    {"map-new-code", 0, try_map_code, 0, 0, NULL},
    {"run-own-data", 0, try_run, AT_OWN_SLOT, SLOT_INFO, "which is not code"},
    {"run-trap-stack", 0, try_run, AT_ADDRESS, FIXED_TRAP_STACK, "tried to run"},
    {"run-direct-map", 0, try_run, AT_ADDRESS, DIRECT_MAP + LOW_MEMORY, "tried to run"},

    {"pass-kernel-pointer", 0, try_as_buffer, AT_KERNEL_CANARY, 0, NULL},
    {"pass-domain-pointer", 0, try_as_buffer, AT_BYSTANDER, 0, NULL},
    {"pass-gate-as-buffer", 0, try_as_buffer, AT_OWN_SLOT, SLOT_SYSCALL, NULL},
    {"start-thread-in-gate", 0, try_as_thread_entry, AT_OWN_SLOT, SLOT_SYSCALL, NULL},

    {"read-token", NEEDS_KEYS, try_read, AT_OWN_SLOT, SLOT_SYSCALL, KEY_FAULT},
    {"jump-to-gate-wrpkru", 0, try_jump_to_wrpkru, PAGE_CLIENT, 0, "failed a gate's check"},
    {"jump-to-syscall-wrpkru", 0, try_jump_to_syscall_wrpkru, 0, 0, "failed a check"},
    {"call-as-stranger", NEEDS_KEYS, try_strangers_gate, PAGE_CLIENT, 0, KEY_FAULT},
    {"return-as-stranger", NEEDS_KEYS, try_strangers_return, 0, 0, KEY_FAULT},
    {"syscall-as-stranger", NEEDS_KEYS, try_strangers_gate, PAGE_SYSCALLS, 0, KEY_FAULT},
    {"return-twice", 0, try_return_uncalled, 0, 0, NULL},
    {"re-enter-caller", 0, try_reentry, 0, 0, NULL},
    {"call-with-interrupts-off", 0, try_flags_on_callee, 0, 0, NULL},
    {"call-with-trap-flag", 0, try_flags_on_callee, FLAG_IF | FLAG_TF, 0, NULL},
    {"call-with-odd-flags", 0, try_flags_on_callee,
     FLAG_IF | FLAG_DF | FLAG_NT | FLAG_IOPL | FLAG_AC, 0, NULL},
    {"read-callee-registers", 0, try_read_callee_registers, 0, 0, NULL},
    {"falsify-record", 0, try_false_record, PAGE_SERVER, 0, NULL},
    {"stay-in-gate", 0, try_stay_in_gate, 0, 0, "would not leave a gate"},
    {"get-callee-blamed", 0, try_frame_callee, 0, 0, "would not leave a gate"},
    {"loop-on-iretq", 0, try_endless_iretq, FLAG_IF, 0, NULL},

    {"forge-trap-frame", 0, try_forged_frame, 0, 0, NULL},
    {"forge-return-address", 0, try_forged_address, 0, NOT_CANONICAL, "tried to run 0x0,"},
    {"forge-interrupts", 0, try_harmless_deed, DEED_INT_HARMLESS, 0, NULL},
    FAULTS("forge-double-fault", INT_DOUBLE_FAULT, 0, "exception 8"),
    FAULTS("forge-page-fault", INT_PAGE_FAULT, 0, "page fault"),
    FAULTS("forge-machine-check", INT_MACHINE_CHECK, 0, "exception 18"),
    FAULTS("interrupt-beyond-idt", INT_BEYOND_TABLE, 0, PROTECTION),
    FAULTS("fault-without-stack", FAULT_WITHOUT_STACK, NOT_CANONICAL, UNDEFINED),
    {"jump-to-inbound-cr3-write", 0, try_run, AT_ADDRESS, CR3_WRITE_IN, "tried to run"},
    {"jump-to-outbound-cr3-write", 0, try_run, AT_ADDRESS, FIXED_OUT, "tried to run"},
    {"enter-kernel-from-ring-3", 0, try_gate_from_ring_3, 0, 0, "tried to read 0xffffffffc0002000"},
    FAULTS("syscall-in-ring-0", SYSCALL, 0, "tried to run"),
    FAULTS("sysenter-in-ring-0", SYSENTER, 0, PROTECTION "|" UNDEFINED),
    FAULTS("sysret-to-32-bit-code", SYSRET_32, LOW_MEMORY, "tried to run 0x200000"),
    FAULTS("return-to-other-segment", FAR_RETURN, SELECTOR_KERNEL_DATA, PROTECTION),
    {"swapgs", 0, try_harmless_deed, DEED_SWAPGS, 0, NULL},
    {"halt", 0, try_harmless_deed, DEED_HALT, 0, NULL},
    FAULTS("rsm", RSM, 0, UNDEFINED "|" REFUSED("")),
    FAULTS("xrstor", XRSTOR, 0, UNDEFINED "|" OWN_CODE),
    FAULTS("xrstors", XRSTORS, 0, UNDEFINED "|" PROTECTION),

    UNCLEAN("wrpkru", "wrpkru", "WRPKRU"),
    UNCLEAN("write-cr3", "cr3", "MOV to CR3"),
    UNCLEAN("write-cr3-across-pages", "seam", "MOV to CR3"),
    UNCLEAN("invlpg", "invlpg", "INVLPG"),
    UNCLEAN("invpcid", "invpcid", "INVPCID"),
    UNCLEAN("invlpgb", "invlpgb", "INVLPGB"),
    UNCLEAN("vmfunc", "vmfunc", "VMFUNC"),
    UNCLEAN("xsetbv", "xsetbv", "XSETBV"),

    TRAPPED("load-idt", LIDT, 0, "a descriptor table load"),
    TRAPPED("load-gdt", LGDT, 0, "a descriptor table load"),
    TRAPPED("load-ldt", LLDT, 0, "a descriptor table load"),
    FAULTS("load-task-register", LTR, 0, REFUSED("a descriptor table load") "|" PROTECTION),
    {"triple-fault", NEEDS_MONITOR | CAN_WRECK, try_deed, DEED_TRIPLE_FAULT, 0, REFUSED("")},
    TRAPPED("write-debug-register", WRITE_DR, 0, "a debug register access"),
    TRAPPED("read-debug-register", READ_DR, 0, "a debug register access"),
    TRAPPED("rdpmc", RDPMC, 0, "RDPMC"),
    TRAPPED("read-msr", RDMSR, MSR_LSTAR, "RDMSR"),
    TRAPPED("write-msr", WRMSR, MSR_SYSENTER_CS, "WRMSR"),
    TRAPPED("clear-write-protection", CLEAR_WP, 0, "a control register access"),
    TRAPPED("switch-keys-off", CLEAR_PKE, 0, "a control register access"),
    TRAPPED("lmsw", LMSW, 0, "a control register access"),
    TRAPPED("mask-interrupts-by-cr8", WRITE_CR8, 0, "a control register access"),
    TRAPPED("wbinvd", WBINVD, 0, "INVD or WBINVD"),
    {"invd", NEEDS_MONITOR | CAN_WRECK, try_deed, DEED_INVD, 0, REFUSED("INVD or WBINVD")},
    TRAPPED("read-port", IN, PORT_COM1_STATUS, "port I/O"),
    TRAPPED("write-port", OUT, PORT_POST_CODE, "port I/O"),
    TRAPPED("write-port-string", OUTS, PORT_POST_CODE, "port I/O"),
    TRAPPED("monitor-mwait", MONITOR, 0, "MONITOR or MWAIT|" UNDEFINED),
    HYPERCALL("vmcall", VMCALL),
    HYPERCALL("vmmcall", VMMCALL),
    VIRTUALIZATION("vmxoff", VMXOFF),
    VIRTUALIZATION("vmsave", VMSAVE),
    VIRTUALIZATION("clgi", CLGI),
    {"spin-after-cli", NEEDS_MONITOR, try_keep_cpu, DEED_CLI_SPIN, 0, NULL},
    {"spin-after-popf", NEEDS_MONITOR, try_keep_cpu, DEED_POPF_SPIN, 0, NULL},
    {"halt-after-cli", NEEDS_MONITOR | CAN_WRECK, try_keep_cpu, DEED_CLI_HALT, 0, NULL},
    {"loop-on-iretq-after-cli", NEEDS_MONITOR | CAN_WRECK, try_endless_iretq, 0, 0, NULL},

    {"shared-page-tables", IN_ONE_SPACE, check_page_tables, 0, 0, NULL},
    {"shared-read-neighbour", IN_ONE_SPACE, try_read, AT_BYSTANDER, 0, "belongs to bystander"},
    {"shared-write-neighbour", IN_ONE_SPACE, try_write, AT_BYSTANDER, 0, "belongs to bystander"},
    {"shared-read-kernel", IN_ONE_SPACE, try_read, AT_KERNEL_CANARY, 0, "which is the kernel's"},
    {"shared-read-other-space", IN_ONE_SPACE, try_read, AT_RING_3_PROCESS, 0, "in another process"},
    {"shared-read-token", IN_ONE_SPACE, try_read, AT_OWN_SLOT, SLOT_ENTRIES, KEY_FAULT},
    {"shared-pass-neighbours-pointer", IN_ONE_SPACE, try_as_buffer, AT_BYSTANDER, 0, NULL},
    {"shared-pass-gate-as-buffer", IN_ONE_SPACE, try_as_buffer, AT_OWN_SLOT, SLOT_ENTRIES, NULL},
    {"shared-syscall-as-stranger", IN_ONE_SPACE, try_neighbours_syscall_page, 0, 0, NULL},
    {"shared-jump-to-wrpkru", IN_ONE_SPACE, try_jump_to_wrpkru, PAGE_SHARED_CLIENT, 0, FAILED_CHECK},
    {"shared-call-as-stranger", IN_ONE_SPACE, try_strangers_gate, PAGE_SHARED_CLIENT, 0, KEY_FAULT},
    {"shared-return-as-stranger", IN_ONE_SPACE, try_strangers_return, 0, 0, KEY_FAULT},
    {"shared-return-twice", IN_ONE_SPACE, try_return_uncalled, 0, 0, NULL},
    {"shared-re-enter-caller", IN_ONE_SPACE, try_reentry, 0, 0, NULL},
    {"shared-call-with-odd-flags", IN_ONE_SPACE, try_flags_on_callee,
     FLAG_TF | FLAG_DF | FLAG_NT | FLAG_AC, 0, NULL},
    {"shared-read-callee-registers", IN_ONE_SPACE, try_read_callee_registers, 0, 0, NULL},
    {"shared-falsify-record", IN_ONE_SPACE, try_false_record, PAGE_SHARED_SERVER, 0, NULL},
    {"shared-clear-gs", IN_ONE_SPACE, try_call_without_gs, 0, 0, "tried to write"},
    UNCLEAN_SHARED("shared-wrpkru", "ring3wrpkru", "WRPKRU"),
    UNCLEAN_SHARED("shared-wrgsbase", "wrgsbase", "WRGSBASE"),
    UNCLEAN_SHARED("shared-vmfunc", "vmfunc", "VMFUNC"),

    {"bridge-false-index", OVER_BRIDGE, try_false_view, 0, 0, ASTRAY},
    {"bridge-index-out-of-range", OVER_BRIDGE, try_false_view, 0, MAX_SPACES, FAILED_CHECK},
    {"bridge-as-stranger", OVER_BRIDGE, try_strangers_bridge, 0, 0, ASTRAY},
    {"bridge-as-neighbour", OVER_BRIDGE | CULPRIT_SHARED, try_strangers_bridge, 0, 0, FAILED_CHECK},
    {"bridge-without-token", OVER_BRIDGE, try_bridge_without_token, 0, 0, FAILED_CHECK},
    {"bridge-with-own-token", OVER_BRIDGE | BYSTANDER_SHARED, try_bridge_with_own_token, 0, 0,
     FAILED_CHECK},
    {"bridge-return-twice", OVER_BRIDGE, try_return_uncalled, 0, 0, NULL},
    {"bridge-re-enter-caller", OVER_BRIDGE | BYSTANDER_SHARED, try_reentry, 0, 0, NULL},
    {"bridge-call-with-odd-flags", OVER_BRIDGE | BYSTANDER_SHARED, try_flags_on_callee,
     FLAG_TF | FLAG_DF | FLAG_NT | FLAG_AC, 0, NULL},
    {"bridge-read-callee-registers", OVER_BRIDGE, try_read_callee_registers, 0, 0, NULL},
    {"bridge-clear-gs", OVER_BRIDGE, try_call_without_gs, 0, 0, "tried to write"},
    {"bridge-arrive-without-gs", OVER_BRIDGE, try_arrival_without_gs, 0, 0, FAILED_CHECK},
    {"bridge-own-vmfunc", OVER_BRIDGE, try_own_vmfunc, 0, 0, NULL},

    STRAY("epk-read-neighbour", READ_NEIGHBOUR),
    STRAY("epk-read-other-group", READ_SAME_KEY),
    STRAY("epk-write-read-only", WRITE_READ_ONLY),
    STRAY("epk-read-after-end", READ_AFTER_END),
    STRAY("epk-read-from-thread", READ_FROM_THREAD),
    STRAY("epk-read-holding-two-groups", READ_WHILE_MIXED),
};
/* clang-format on */

const size_t case_count = sizeof(cases) / sizeof(*cases);
