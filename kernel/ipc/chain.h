/*
 * A thread's chain of calls, as the records tell it.
 *
 * Gates pass a thread from process to process without the kernel, and every process can write its
 * own records. So a link counts only if it is a real connection and both its ends name it, and a
 * process is held to its own word alone. Where the records disagree, a call fails and nobody dies.
 */
#pragma once

#include <ipc/connection.h>

/* Never mapped. A thread is sent here when its home has erased its own way back. */
#define SLOT_LOST_THREAD 0x1000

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

/*
 * Takes the thread out of `group` and gives `result` to its caller. Callers that are dead are
 * passed over, and the next gets -EOWNERDEAD; with none left the thread ends. With no `group`, the
 * last call that the thread's home can vouch for fails.
 */
void chain_unwind(struct thread *thread, struct cap_group *group, long result);

/* Whether nobody is left to take the answer that the thread is working on. */
bool chain_is_abandoned(const struct thread *thread);

/* Ends the cancellable waits of all such threads. */
void chain_cancel_abandoned(void);
