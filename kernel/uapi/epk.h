/*
 * Memory domains within one process, as the kernel and libc both see them. Programs use
 * <chcore/epk.h>.
 *
 * A domain has one of 15 keys in a group, and each group has a root table of its own. The process
 * is alone in all of them, so its domains lie at addresses that would be other processes' slots.
 */
#pragma once

#include <stdint.h>

#include <uapi/layout.h>

#define EPK_GROUPS 512
#define EPK_KEYS 15
#define EPK_DOMAINS 7680
#define EPK_DOMAIN_BYTES 0x80000000ul
#define EPK_DOMAINS_IN_SLOT 45

_Static_assert(SLOT_MAPPINGS + EPK_DOMAINS_IN_SLOT * EPK_DOMAIN_BYTES <= SLOT_MAPPINGS_END, "");

/* Besides a group's number plus one, a thread can be in no group, or have domains of several. */
#define EPK_NO_GROUP 0
#define EPK_MIXED (EPK_GROUPS + 1)

/* At AREA_EPK. The thread writes it, and the kernel believes it: it binds only this process. */
struct epk_thread {
    uint32_t group;
    uint32_t open;             /* libc's: the bits that it has cleared in PKRU */
    uint8_t held[EPK_DOMAINS]; /* VM_READ and VM_WRITE, between a begin and an end */
};

/* In the syscall page: code that goes to the view in ecx, and then that loads the PKRU in esi. */
#define SYSCALL_PAGE_EPK_VIEW 0x400
#define SYSCALL_PAGE_EPK_KEYS 0x405

static inline uintptr_t epk_address(uintptr_t base, uint32_t domain)
{
    uintptr_t slot = 1 + ((base >> SLOT_SHIFT) + domain / EPK_DOMAINS_IN_SLOT) % MAX_PROCESSES;

    return (slot << SLOT_SHIFT) + SLOT_MAPPINGS + domain % EPK_DOMAINS_IN_SLOT * EPK_DOMAIN_BYTES;
}

/* EPK_DOMAINS or more, if the address is in none. */
static inline uint32_t epk_domain_at(uintptr_t base, uintptr_t address)
{
    uintptr_t slot = address >> SLOT_SHIFT;
    uintptr_t within = (address % SLOT_BYTES - SLOT_MAPPINGS) / EPK_DOMAIN_BYTES;
    uintptr_t steps = (slot + 2ul * MAX_PROCESSES - 1 - (base >> SLOT_SHIFT)) % MAX_PROCESSES;

    if (!slot || slot > MAX_PROCESSES || within >= EPK_DOMAINS_IN_SLOT)
        return EPK_DOMAINS;
    return (uint32_t)(steps * EPK_DOMAINS_IN_SLOT + within);
}
