/* Allocating memory domains, and mapping memory in them. */
#include "epk/domains.h"

#include <chcore/epk.h>
#include <chcore/lock.h>
#include <chcore/posix.h>

#include "mapping/mappings.h"
#include "memory/limit.h"

struct epk_domain __epk_domains[EPK_DOMAINS];
struct domain_heap *domain_heaps[EPK_DOMAINS];
bool domains_have_views;

static struct lock lock;

static bool is_allocated(int id)
{
    return (unsigned)id < EPK_DOMAINS && __epk_domains[id].group;
}

static long start(void)
{
    long result = usys_epk_start();

    domains_have_views = result > 0;
    return result;
}

/* The first group with room for that many, or else the very first. */
static int first_to_try(int wanted)
{
    for (int first = 0; wanted <= EPK_KEYS && first < EPK_DOMAINS; first += EPK_KEYS) {
        int room = 0;
        for (int id = first; id < first + EPK_KEYS; id++)
            room += !__epk_domains[id].group;
        if (room >= wanted)
            return first;
    }
    return 0;
}

/* A number that was freed while a thread held it waits until that thread has let it go. */
static long claim(int wanted, int ids[])
{
    int first = first_to_try(wanted), found = 0;

    for (int i = 0; i < EPK_DOMAINS && found < wanted; i++) {
        int id = (first + i) % EPK_DOMAINS;
        long result = is_allocated(id) ? -EBUSY : usys_epk_claim((uint32_t)id);
        if (result == 0)
            ids[found++] = id;
        else if (result != -EBUSY)
            return result;
    }
    if (found < wanted)
        return -ENOSPC;
    for (int i = 0; i < wanted; i++) {
        __epk_domains[ids[i]].shift = (uint32_t)(2 * (ids[i] % EPK_KEYS + 1));
        __atomic_store_n(&__epk_domains[ids[i]].group, ids[i] / EPK_KEYS + 1, __ATOMIC_RELEASE);
    }
    return 0;
}

int alloc_domains(int num, int dom_ids[])
{
    if (num <= 0 || !dom_ids)
        return (int)posix_failure(-EINVAL);
    lock_acquire(&lock);
    long result = num > EPK_DOMAINS ? -ENOSPC : start();
    if (result >= 0)
        result = claim(num, dom_ids);
    lock_release(&lock);
    return (int)posix_result(result);
}

int free_domains(int num, int dom_ids[])
{
    int count = 0;

    if (num <= 0 || !dom_ids)
        return (int)posix_failure(-EINVAL);
    lock_acquire(&lock);
    for (; count < num && is_allocated(dom_ids[count]); count++)
        __epk_domains[dom_ids[count]].group = 0; /* so that one named twice is refused */
    for (int i = 0; i < count; i++) {
        int id = dom_ids[i];
        if (count < num) {
            __epk_domains[id].group = (uint32_t)(id / EPK_KEYS + 1);
            continue;
        }
        domain_heaps[id] = NULL;
        if (epk_own()->held[id])
            domain_end(id);
        /* This pauses the other threads, so each has either begun the domain or will be refused. */
        usys_epk_unmap(epk_address(slot_base(), (uint32_t)id), EPK_DOMAIN_BYTES);
    }
    lock_release(&lock);
    return (int)posix_result(count < num ? -EINVAL : 0);
}

static long map(int id, uintptr_t address, size_t size, int prot)
{
    uint32_t flags = (prot & PROT_READ ? VM_READ : 0) | (prot & PROT_WRITE ? VM_WRITE : 0);

    if (!is_allocated(id) || (address && epk_domain_at(slot_base(), address) != (uint32_t)id))
        return -EINVAL;
    long error = flags ? memory_check_limit(size) : 0;
    if (!error && address)
        error = usys_epk_unmap(address, size);
    return error ? error : usys_epk_map((uint32_t)id, address, size, flags);
}

void *domain_mmap(int dom_id, void *addr, size_t len, int prot, int flags)
{
    long result = -EINVAL;

    lock_acquire(&lock);
    if (prot & PROT_EXEC)
        result = -EACCES;
    else if (flags & MAP_SHARED)
        result = -ENOTSUP;
    else if (len && !(flags & ~KNOWN_MAP_FLAGS) && !(prot & ~(PROT_READ | PROT_WRITE)) &&
             (addr || !(flags & MAP_FIXED)))
        result = map(dom_id, flags & MAP_FIXED ? (uintptr_t)addr : 0, len, prot);
    lock_release(&lock);
    return (void *)posix_result(result);
}

int domain_munmap(void *addr, size_t len)
{
    return (int)posix_result(len ? usys_epk_unmap((uintptr_t)addr, len) : -EINVAL);
}
