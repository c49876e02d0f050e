/* The lives of a service: connecting on first use, counting references, and trying again. */
#include <chcore/service.h>

#include "ipc/procmgr.h"

/* Each further attempt means that one more server has died since it registered. */
#define MOST_ATTEMPTS 4

/* A process has no more connections than this. A link without references is free. */
static struct link links[MAX_ENDPOINTS];

/* Whose each one is. After a fork, another thread may have left that service locked. */
static struct service *owners[MAX_ENDPOINTS];

extern char _end[] __attribute__((visibility("hidden")));

static struct link *claim_link(void)
{
    for (struct link *link = links; link < links + MAX_ENDPOINTS; link++) {
        uint32_t none = 0;
        if (__atomic_compare_exchange_n(&link->references, &none, 1, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED))
            return link;
    }
    return NULL;
}

__attribute__((noinline)) static long connect_service(struct service *service)
{
    ipc_struct_t connection;
    long result = service_connect(&connection, service->name, service->flags);

    if (result < 0)
        return result;
    struct link *link = claim_link();
    if (!link) {
        ipc_close_connection(&connection);
        return -EMFILE;
    }
    link->connection = connection;
    link->is_replaced = false;
    owners[link - links] = (char *)service < _end ? service : NULL; /* any other may be freed */
    service->current = link;
    return 0;
}

__attribute__((always_inline)) static inline long acquire(struct service *service,
                                                          struct link **link)
{
    lock_acquire(&service->lock);
    bool is_connected = service->current && !service->current->is_replaced;
    long result = is_connected ? 0 : connect_service(service);
    *link = result == 0 ? link_hold(service->current) : NULL;
    lock_release(&service->lock);
    return result;
}

long link_acquire(struct service *service, struct link **link)
{
    return acquire(service, link);
}

void link_release(struct link *link)
{
    if (!link)
        return;
    /* Another thread may claim the link as soon as its count is 0. */
    ipc_struct_t connection = link->connection;
    if (!__atomic_sub_fetch(&link->references, 1, __ATOMIC_ACQ_REL))
        ipc_close_connection(&connection);
}

void link_replace(struct service *service, struct link *link)
{
    lock_acquire(&service->lock);
    if (service->current == link) {
        __atomic_store_n(&link->is_replaced, true, __ATOMIC_RELAXED);
        service->current = NULL;
        /* Never the last: the caller has one too. */
        __atomic_sub_fetch(&link->references, 1, __ATOMIC_RELAXED);
    }
    lock_release(&service->lock);
}

const ipc_struct_t *service_get_slow(struct service *service)
{
    struct link *link = NULL;
    long result = link_acquire(service, &link);

    if (!link) {
        __atomic_store_n(&service->error, (int)result, __ATOMIC_RELAXED);
        return NULL;
    }
    __atomic_store_n(&service->kept, link, __ATOMIC_RELEASE);
    return &link->connection;
}

/* Stands in for a connection's entry, which gives its result in rdi. */
__attribute__((naked)) static void refuse_call(void)
{
    __asm__("mov $-" __XSTRING(EOWNERDEAD) ", %rdi; ret");
}

long links_after_fork(void)
{
    procmgr_service = (struct service)SERVICE(PROCMGR_NAME, 0);

    const ipc_struct_t *procmgr = service_get(&procmgr_service);
    if (!procmgr)
        return service_error(&procmgr_service);
    for (struct link *link = links; link < links + MAX_ENDPOINTS; link++) {
        if (!link->references || &link->connection == procmgr)
            continue;
        /* A caller writes its request before it is refused, so it needs some buffer. */
        link->connection = (ipc_struct_t){(uintptr_t)refuse_call, procmgr->endpoint, -1};
        link->is_replaced = true;
        if (owners[link - links])
            owners[link - links]->lock = (struct lock){0};
    }
    return 0;
}

/*
 * The first word of this thread's call record (gates/record.h). A gate or the kernel saves the
 * stack pointer there when it takes the thread into a server, and not for a call that it refuses.
 */
static volatile uint64_t *saved_stack(void)
{
    return (volatile uint64_t *)(thread_area() + AREA_RECORD);
}

static bool finish(struct link_attempt *attempt)
{
    if (attempt->keep && attempt->result >= 0)
        *attempt->keep = attempt->link;
    else
        link_release(attempt->link);
    return false;
}

__attribute__((noinline)) static bool begin_attempt(struct link_attempt *attempt)
{
    if (attempt->link) {
        link_replace(attempt->service, attempt->link);
        link_release(attempt->link);
    }
    do {
        if (attempt->count++ == MOST_ATTEMPTS)
            return false;
        attempt->result = acquire(attempt->service, &attempt->link);
    } while (attempt->result == -EOWNERDEAD);
    *saved_stack() = 0;
    return attempt->link != NULL;
}

bool link_attempt_next(struct link_attempt *attempt)
{
    if (attempt->link && (attempt->result != -EOWNERDEAD || *saved_stack()))
        return finish(attempt);
    return begin_attempt(attempt);
}
