/*
 * The watchdog of SVM, which has no timer of its own. The PIT raises an NMI on the first CPU, which
 * sends one to each of the others by its APIC ID. The I/O APIC cannot reach just those itself: a
 * broadcast also wakes CPUs that were never started, and in x2APIC mode a logical destination
 * names at most eight.
 */
#pragma once

#include "backend.h"

/* Starts the PIT. Gives false if the arena is full. */
bool pit_watchdog_init(void);

/* On each CPU as it launches. */
void pit_watchdog_add(struct vcpu *vcpu);

/* On each CPU that an NMI has stopped. */
void pit_watchdog_tick(const struct vcpu *vcpu);
