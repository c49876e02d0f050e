/*
 * A thread's chain of calls, as the records tell it.
 *
 * Gates pass a thread from process to process without the kernel, and every process can write its
 * own records. So a link counts only if it is a real connection and both its ends name it, and a
 * process is held to its own word alone. Where the records disagree, a call fails and nobody dies.
 */
#pragma once

#include <object/connection.h>

/* The client's end of the call that brought thread `index` into `group`, or NULL. */
static ALWAYS_INLINE struct endpoint *chain_caller(const struct cap_group *group, uint32_t index)
{
    const struct call_record *record = group->records[index];
    struct endpoint *end = record ? endpoint_of(group, record->entered - 1) : NULL;

    if (!end || !end->is_server)
        return NULL;
    const struct call_record *theirs = end->peer->group->records[index];
    return theirs && theirs->waiting == end->peer->link ? end->peer : NULL;
}

/* The live process whose own record says that it has the thread, or NULL if that is in doubt. */
struct cap_group *chain_holder(const struct thread *thread);

/* The last live process that waits on the way up from the thread's home, or NULL. */
struct cap_group *chain_last_waiter(const struct thread *thread);

/* Whether unwinding the thread, from either end of its chain, would come to a call that `group`
 * made. */
bool chain_passes_through(const struct thread *thread, const struct cap_group *group);

/* Whether nobody is left to take the answer that the thread is working on. */
bool chain_is_abandoned(const struct thread *thread);
