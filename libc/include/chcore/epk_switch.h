/*
 * The usual domain_begin and domain_end, inline: those of a domain that is not held yet, in the
 * group that the thread last used. <chcore/epk.h> includes this; nothing here is for programs.
 */
#pragma once

#include <stdbool.h>

#include <chcore/epk.h>
#include <chcore/slot.h>
#include <uapi/epk.h>

#define EPK_ONLY_KEY_0 0xfffffffcu

/* Set under a lock of libc's, and read without it. */
struct epk_domain {
    volatile uint32_t group; /* its number plus one; 0 while it is free */
    uint32_t shift;          /* of its key's bits in PKRU */
};

extern struct epk_domain __epk_domains[EPK_DOMAINS] __attribute__((visibility("hidden")));

static inline struct epk_thread *epk_own(void)
{
    return (struct epk_thread *)(thread_area() + AREA_EPK);
}

static inline void epk_load_keys(uint32_t pkru)
{
    __asm__ volatile("call __ehdr_start + %c[code]"
                     :
                     : [code] "i"(SLOT_SYSCALL - SLOT_IMAGE + SYSCALL_PAGE_EPK_KEYS), "S"(pkru)
                     : "rax", "rcx", "rdx", "cc", "memory");
}

static inline __attribute__((always_inline)) int epk_begin_quickly(int id, int prot)
{
    struct epk_thread *own = epk_own();
    uint32_t number = (uint32_t)id, rights = (uint32_t)prot | PROT_READ;

    if (__builtin_expect(number < EPK_DOMAINS && (unsigned)prot - 1 <= 2 && !own->held[number],
                         1)) {
        /* In this order, so that a thread which frees the domain meanwhile sees that it is held. */
        *(volatile uint8_t *)&own->held[number] = (uint8_t)rights;
        uint32_t group = __epk_domains[number].group;
        if (__builtin_expect(group == own->group && group, 1)) {
            epk_load_keys(EPK_ONLY_KEY_0 ^ (own->open ^= rights << __epk_domains[number].shift));
            return 0;
        }
        own->held[number] = 0;
    }
    return domain_begin(id, prot);
}

static inline __attribute__((always_inline)) int epk_end_quickly(int id)
{
    struct epk_thread *own = epk_own();
    uint32_t number = (uint32_t)id, rights = number < EPK_DOMAINS ? own->held[number] : 0;

    if (__builtin_expect(!rights || own->group == EPK_MIXED, 0))
        return domain_end(id);
    own->held[number] = 0;
    epk_load_keys(EPK_ONLY_KEY_0 ^ (own->open ^= rights << __epk_domains[number].shift));
    return 0;
}

#define domain_begin(id, prot) epk_begin_quickly(id, prot)
#define domain_end(id) epk_end_quickly(id)
