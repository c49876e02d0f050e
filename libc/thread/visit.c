#include "thread/visit.h"

#include <chcore/lock.h>
#include <chcore/thread.h>
#include <uapi/end_notice.h>

#include "base/fork.h"

static struct lock visits_lock ZEROED_BY_FORK;
static struct visit *visits ZEROED_BY_FORK;
static bool has_watcher ZEROED_BY_FORK;
static uint32_t bell;

/* Waits for a visit to end. Gives NULL when none is left, and the watcher must then end. */
static struct visit *take_ended(void)
{
    for (;;) {
        __atomic_store_n(&bell, 0, __ATOMIC_SEQ_CST);
        lock_acquire(&visits_lock);
        bool is_needed = has_watcher = visits != NULL;
        struct visit **link = &visits;
        while (*link && !__atomic_load_n(&(*link)->has_ended, __ATOMIC_ACQUIRE))
            link = &(*link)->next;
        struct visit *ended = *link;
        if (ended)
            *link = ended->next;
        lock_release(&visits_lock);
        if (ended || !is_needed)
            return ended;
        usys_futex_wait(&bell, 0, DEADLINE_NEVER, 0);
    }
}

static void watch(void)
{
    thread_pointer_set_up();
    for (struct visit *visit; (visit = take_ended());)
        visit->finish(visit);
    usys_thread_exit();
}

bool visit_watch(struct visit *visit, void (*finish)(struct visit *visit))
{
    struct end_notice *notice = (void *)(thread_area() + AREA_RECORD + END_NOTICE_OFFSET);

    lock_acquire(&visits_lock);
    if (!has_watcher) {
        cap_t thread = (cap_t)usys_thread_create((uintptr_t)watch, 0);
        has_watcher = thread >= 0;
        if (has_watcher)
            usys_cap_close(thread);
    }
    bool is_watched = has_watcher;
    if (is_watched) {
        *visit = (struct visit){.next = visits, .finish = finish};
        visits = visit;
        *notice = (struct end_notice){&visit->has_ended, &bell};
    }
    lock_release(&visits_lock);
    return is_watched;
}
