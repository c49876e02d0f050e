/* What monitor_info says. Every count is since boot, over all CPUs. */
#pragma once

#include <stdint.h>

#define MONITOR_MAX_EXIT_KINDS 16

enum monitor_backend {
    MONITOR_NONE,
    MONITOR_SVM,
    MONITOR_VMX
};

struct monitor_info {
    uint32_t backend;
    uint32_t confined;      /* the monitor runs, and every CPU passed the boot check */
    uint32_t keys_enforced; /* on every CPU, a denied read in ring 0 faulted */
    uint32_t exit_kinds;
    uint64_t preemptions; /* of domains that ran with interrupts off */
    uint64_t refused;     /* exits that ended in a fault */
    struct {
        char name[24];
        uint64_t count;
    } exits[MONITOR_MAX_EXIT_KINDS]; /* the watchdog's come first */
    char problem[128];               /* why `confined` is 0 */
};
