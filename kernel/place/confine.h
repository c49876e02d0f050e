/*
 * Putting the kernel under the monitor, and deciding whether domains can be trusted to it.
 *
 * Unless every CPU launches and passes the boot check, placement `kernel` is refused with the
 * reason. The boot option monitor=off skips the launch; domains=unconfined allows domains anyway.
 */
#pragma once

#include <object/place.h>

/* Before frames are handed out: sets the monitor's memory aside, below `limit`. */
void confine_reserve(uint64_t limit);

/*
 * Launches and checks every CPU, and then calls confine_announce with what is wrong, if anything.
 * Call it after the other CPUs have started and before roots_seal. From then on the only privileged
 * instructions left to the kernel are those of arch/port.S and the entry code.
 */
void confine_start(void);
void confine_announce(char *problem, size_t size);

/* What a domain tried, if this fault is the monitor's refusal; else NULL. */
const char *confine_refusal(uint64_t vector, uint64_t error);

/* VECTOR_WATCHDOG has interrupted the current thread. */
void confine_preempted(void);

void confine_describe(struct monitor_info *info);
