/*
 * All that measuring needs from the system under it. machine.c is ChCore's, and linux/machine.c
 * lets the same cases run on Linux. Files that both compile include no header of libc's
 * <chcore/...> but json.h and profile.h.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <uapi/types.h>

enum counted_event {
    EVENT_WRPKRU,
    EVENT_VMFUNC,
    EVENT_CR3_WRITE,
    EVENT_RING_CROSSING,
    EVENT_GATE_CALL,
    EVENT_VM_EXIT,
    EVENT_WATCHDOG_EXIT, /* those of the VM exits that time alone causes */
    EVENT_COUNT,
};

enum clock_unit machine_clock(void);

/* False where machine_read_events gives only zeros. */
bool machine_counts_events(void);

/* How many of each there have been, on all CPUs. Complains if it fails. */
bool machine_read_events(uint64_t counts[EVENT_COUNT]);

/* For the instructions that this process runs by itself, which the kernel cannot count. */
void machine_add_events(enum counted_event event, uint64_t count);

/* Runs a benchmark, and puts this process back where it was. */
bool machine_run(bool (*benchmark)(void));
