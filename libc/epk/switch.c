/* Beginning and ending the use of a memory domain. kernel/object/epk.h has the other half. */
#include <chcore/epk.h>
#include <chcore/posix.h>
#include <chcore/syscall.h>

#include "epk/domains.h"

#undef domain_begin
#undef domain_end

/* A key has two bits in PKRU: the low one denies all access, and the high one writing. */
_Static_assert(PROT_READ == 1 && PROT_WRITE == 2 && VM_READ == 1 && VM_WRITE == 2,
               "rights are also the bits to clear");

static inline void load_view_and_keys(uint32_t view, uint32_t pkru)
{
    __asm__ volatile("call __ehdr_start + %c[code]"
                     : "+c"(view)
                     : [code] "i"(SLOT_SYSCALL - SLOT_IMAGE + SYSCALL_PAGE_EPK_VIEW), "S"(pkru)
                     : "rax", "rdx", "cc", "memory");
}

/* While a thread is mixed, `open` counts the domains that it holds, and its keys are all open. */
static int start_mixing(struct epk_thread *own)
{
    long error = usys_epk_mix();

    if (error)
        return (int)error;
    own->open = (uint32_t)__builtin_popcount(own->open & 0x55555555);
    own->group = EPK_MIXED;
    usys_nop();
    epk_load_keys(0);
    return 0;
}

/* The kernel gives a thread the root table that `group` names whenever it comes back from there. */
static __attribute__((noinline)) int begin_elsewhere(struct epk_thread *own, int id,
                                                     uint32_t before)
{
    uint32_t group = __epk_domains[id].group;
    int error = group ? 0 : -EINVAL;

    if (!error && own->group != EPK_MIXED && own->open)
        error = start_mixing(own);
    if (error) {
        own->held[id] = (uint8_t)before;
        return (int)posix_failure(error);
    }
    if (own->group == EPK_MIXED) {
        own->open += !before;
        return before ? (int)usys_epk_mix() : 0; /* its old rights may be linked in */
    }
    /* A new thread has every key open, and a signal's handler must not find the group so. */
    if (own->group == EPK_NO_GROUP)
        epk_load_keys(EPK_ONLY_KEY_0);
    own->open = (uint32_t)own->held[id] << __epk_domains[id].shift;
    own->group = group;
    usys_nop();
    epk_load_keys(EPK_ONLY_KEY_0 ^ own->open);
    return 0;
}

int domain_begin(int id, int prot)
{
    struct epk_thread *own = epk_own();

    if ((unsigned)id >= EPK_DOMAINS || (unsigned)prot - 1 > 2)
        return (int)posix_failure(-EINVAL);
    uint32_t rights = (uint32_t)prot | PROT_READ, before = own->held[id];

    /* In this order, so that a thread which frees the domain meanwhile sees that it is held. */
    *(volatile uint8_t *)&own->held[id] = (uint8_t)rights;
    uint32_t view = __epk_domains[id].group - 1u, shift = __epk_domains[id].shift;
    if (view >= EPK_GROUPS)
        return begin_elsewhere(own, id, before);
    if (view + 1 == own->group) {
        own->open ^= (before ^ rights) << shift;
        epk_load_keys(EPK_ONLY_KEY_0 ^ own->open);
        return 0;
    }
    if (own->open || !own->group || !domains_have_views)
        return begin_elsewhere(own, id, before);
    own->group = view + 1;
    own->open = rights << shift;
    load_view_and_keys(view, EPK_ONLY_KEY_0 ^ own->open);
    return 0;
}

static __attribute__((noinline)) int end_while_mixed(struct epk_thread *own)
{
    if (--own->open)
        return (int)usys_epk_mix();
    epk_load_keys(EPK_ONLY_KEY_0);
    own->group = EPK_NO_GROUP;
    return (int)usys_nop();
}

int domain_end(int id)
{
    struct epk_thread *own = epk_own();

    if ((unsigned)id >= EPK_DOMAINS || !own->held[id])
        return (int)posix_failure(-EINVAL);
    uint32_t rights = own->held[id];
    own->held[id] = 0;
    if (own->group == EPK_MIXED)
        return end_while_mixed(own);
    own->open ^= rights << __epk_domains[id].shift;
    epk_load_keys(EPK_ONLY_KEY_0 ^ own->open);
    return 0;
}
