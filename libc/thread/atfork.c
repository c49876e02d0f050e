#include "thread/atfork.h"

#include <pthread.h>
#include <stdlib.h>

#include <chcore/lock.h>

struct handlers {
    struct handlers *older;
    struct handlers *newer;
    void (*prepare)(void);
    void (*parent)(void);
    void (*child)(void);
};

/* It is held across a fork, so that both walks see the same handlers. */
static struct lock lock;
static struct handlers *oldest, *newest;

int pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void))
{
    struct handlers *added = malloc(sizeof(*added));

    if (!added)
        return ENOMEM;
    lock_acquire(&lock);
    *added = (struct handlers){newest, NULL, prepare, parent, child};
    *(newest ? &newest->newer : &oldest) = added;
    newest = added;
    lock_release(&lock);
    return 0;
}

void atfork_before(void)
{
    lock_acquire(&lock);
    for (const struct handlers *at = newest; at; at = at->older) {
        if (at->prepare)
            at->prepare();
    }
}

void atfork_after(bool is_child)
{
    for (const struct handlers *at = oldest; at; at = at->newer) {
        void (*handler)(void) = is_child ? at->child : at->parent;
        if (handler)
            handler();
    }
    lock_release(&lock);
}
