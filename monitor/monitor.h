/*
 * The monitor: root-mode code under which a running kernel puts itself, to take the privilege of
 * ring 0 away from everything but itself.
 *
 * The kernel sets each CPU up completely, calls monitor_init once, and then monitor_launch on one
 * CPU at a time. There is no other call, and no way back: a CPU that has launched can no longer
 * reach the monitor's code or memory. The monitor uses nothing of the kernel's but what is passed
 * here. It assumes long mode with four levels of paging, CR4.PKE, and interrupts off.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "exits.h"

#define MONITOR_TICKS_PER_SECOND 100
#define MONITOR_MAX_SITES 8

/*
 * The views that VMFUNC chooses among, which are fixed at the launch. In view v, window w leads to
 * page v of pool w, and all else is the same in every view. Both addresses are physical, and 0 if
 * there are to be no views. The windows are aligned to their size, which is a power of two.
 */
#define MONITOR_VIEWS 512
#define MONITOR_WINDOWS 2

struct monitor_views {
    uint64_t windows;
    uint64_t pools;
};

struct monitor_range {
    uint64_t start;
    uint64_t end;
};

/* What the policy knows about the kernel. */
struct monitor_rules {
    uint64_t sites[MONITOR_MAX_SITES]; /* its IN, OUT, RDMSR and WRMSR; the rest are 0 */
    /* Honest threads run with interrupts off here, and wherever rip & mask == value. */
    struct monitor_range kernel_text;
    struct {
        uint64_t mask, value;
    } syscall_gate;
    uint32_t domain_mode; /* see monitor_cpu.mode */
};

struct monitor_config {
    struct monitor_rules rules;
    /* The monitor's own memory, by virtual address, in whole pages. */
    struct monitor_range code;
    struct monitor_range data;
    struct monitor_range arena; /* of monitor_arena_bytes() */
    struct monitor_views views;
    uint64_t (*physical)(uint64_t address); /* called only before a launch */
    /* Physical, in whole pages. Every other address is mapped uncached. */
    const struct monitor_range *ram;
    size_t ram_count;
    uint64_t tsc_per_tick;
    uint16_t code_selector;
    uint16_t data_selector;
    uint16_t log_port; /* a 16550, for last words */
    uint8_t preempt_vector;
};

/* In the kernel's memory, for the monitor to add to. */
struct monitor_counts {
    uint64_t exits[EXIT_REASON_COUNT];
    uint64_t refused;
    uint64_t preemptions;
};

/* The three pointers mean the same on every CPU, and lead where no domain can write. */
struct monitor_cpu {
    const volatile uint32_t *mode;    /* rules.domain_mode while a domain may be running */
    const volatile uint64_t *entries; /* changes whenever a domain enters the kernel */
    struct monitor_counts *counts;
    uint32_t apic_id;
};

/* `what` is NULL for success. It lies in the monitor's memory: copy it before any launch here. */
struct monitor_failure {
    const char *what;
    uint64_t code; /* the hardware's, or 0 */
};

/*
 * The SVM watchdog is the PIT. Once every CPU has launched, the kernel must send its line as an NMI
 * to the CPU that launched first. The monitor passes each tick on to the others.
 */
enum monitor_kind {
    MONITOR_KIND_NONE,
    MONITOR_KIND_SVM,
    MONITOR_KIND_VMX
};

enum monitor_kind monitor_kind(void);
bool monitor_offers_views(void);
size_t monitor_arena_bytes(size_t cpus, size_t ram_count, const struct monitor_views *views);
struct monitor_failure monitor_init(const struct monitor_config *config);

/* Returns in non-root mode, or else with the CPU as it was. */
struct monitor_failure monitor_launch(const struct monitor_cpu *cpu);
