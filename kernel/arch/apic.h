/*
 * The interrupt controllers. A local APIC is used through its memory-mapped registers, under key 0,
 * which costs no VM exit. In x2APIC mode it has only MSRs, and the monitor makes each access for
 * the kernel. That mode is used if the firmware has locked it, if an APIC ID needs more than 8
 * bits, or with the boot option x2apic=on.
 */
#pragma once

#include <lib/base.h>

extern bool apic_is_x2;

/* On each CPU: the first gives the page to map at FIXED_LAPIC, and the second needs it there. */
uint64_t apic_locate(void);
void apic_start(void);

/* Interrupts one CPU. `message` is a vector, or one of these. */
#define APIC_INIT 0x500
#define APIC_STARTUP 0x600 /* plus the number of the page to start at */
void apic_send(uint32_t apic_id, uint32_t message);

void apic_end_of_interrupt(void);

/* The timer counts down once, then raises VECTOR_TIMER. */
void apic_set_timer(uint32_t count);
uint32_t apic_timer_left(void);

/* An ISA line raises VECTOR_FIRST_LINE plus its number. */
void apic_enable_line(uint32_t line, bool enabled);

/* What a device must send to raise `vector` on the first CPU. */
struct msi_message apic_message(uint32_t vector);

/* Whether a page-aligned range of physical addresses holds either controller. */
bool apic_has_registers_in(uint64_t start, uint64_t end);

/* Makes an ISA line raise an NMI on the first CPU instead. */
void apic_line_as_nmi(uint32_t line);
