/* The numbers of a process's memory domains, for the file that switches between them. */
#pragma once

#include <stdbool.h>

#include <chcore/slot.h>
#include <uapi/epk.h>

/* Set under the lock of domains.c, and read without it. */
struct domain {
    volatile uint16_t group; /* its number plus one; 0 while it is free */
    uint16_t shift;          /* of its key's bits in PKRU */
};

extern struct domain domain_table[EPK_DOMAINS];
extern struct domain_heap *domain_heaps[EPK_DOMAINS]; /* the allocator's, or NULL */
extern bool domains_have_views;

static inline struct epk_thread *own_domains(void)
{
    return (struct epk_thread *)(thread_area() + AREA_EPK);
}
