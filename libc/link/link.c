#include <chcore/link.h>

#include <stdlib.h>

/* Each further attempt means that one more server has died since it registered. */
#define MOST_ATTEMPTS 4

static long connect_source(struct link_source *source)
{
    struct link *link = calloc(1, sizeof(*link));

    if (!link)
        return -ENOMEM;
    long result = service_connect(&link->connection, source->name, source->flags);
    if (result < 0) {
        free(link);
        return result;
    }
    source->current = link_hold(link);
    return 0;
}

long link_acquire(struct link_source *source, struct link **link)
{
    lock_acquire(&source->lock);
    long result = source->current ? 0 : connect_source(source);
    *link = source->current ? link_hold(source->current) : NULL;
    lock_release(&source->lock);
    return result;
}

void link_release(struct link *link)
{
    if (!link || __atomic_sub_fetch(&link->references, 1, __ATOMIC_ACQ_REL))
        return;
    ipc_close_connection(&link->connection);
    free(link);
}

void link_replace(struct link_source *source, struct link *link)
{
    lock_acquire(&source->lock);
    if (source->current == link) {
        __atomic_store_n(&link->is_replaced, true, __ATOMIC_RELAXED);
        source->current = NULL;
        /* Never the last: the caller has one too. */
        __atomic_sub_fetch(&link->references, 1, __ATOMIC_RELAXED);
    }
    lock_release(&source->lock);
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

bool link_attempt_next(struct link_attempt *attempt)
{
    if (attempt->link) {
        if (attempt->result != -EOWNERDEAD || *saved_stack())
            return finish(attempt);
        link_replace(attempt->source, attempt->link);
        link_release(attempt->link);
    }
    do {
        if (attempt->count++ == MOST_ATTEMPTS)
            return false;
        attempt->result = link_acquire(attempt->source, &attempt->link);
    } while (attempt->result == -EOWNERDEAD);
    *saved_stack() = 0;
    return attempt->link != NULL;
}
