/* Leaving the kernel. This is the one place that turns a place into a ring, a root table and a key.
 */
#pragma once

#include <arch/entry.h>
#include <ipc/call.h>
#include <sched/next.h>

/* Drops the lock, and goes on as `next` says; or with another thread, if it is time to. */
_Noreturn void resume(struct next next);

/* The slow part of resume_at, for WAY_CAREFUL. */
_Noreturn void resume_at_carefully(uint64_t a, uint64_t b, uintptr_t rsp, uintptr_t rip, uint64_t c,
                                   uint64_t d);

/* Starts a handler or ends a call, in the process that has the current thread; without the lock. */
static ALWAYS_INLINE _Noreturn void resume_at(struct landing to, uint64_t a, uint64_t b, uint64_t c,
                                              uint64_t d)
{
    const struct place *place = &to.group->place;

    if (place->way_out == WAY_RING0) {
        this_cpu->events.domain_exits++;
        exit_call(domain, place->exit_to, to.rip, to.rsp, a, b, c, d);
    }
    if (unlikely(place->way_out > WAY_RING0))
        resume_at_carefully(a, b, to.rsp, to.rip, c, d);
    this_cpu->events.ring3_exits++;
    exit_call(ring3, place->exit_to, to.rip, to.rsp, a, b, c, d);
}
