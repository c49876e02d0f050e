/* Leaving the kernel. This is the one place that turns a placement into a ring and a key. */
#pragma once

#include <arch/entry.h>
#include <object/thread.h>

/* Drops the lock and goes on with the current thread, or with another if it is time to. */
_Noreturn void resume(void);

/* Likewise, from the current thread's frame and under exactly `pkru`, as it must inside a gate. */
_Noreturn void resume_in_gate(uint32_t pkru, bool one_step);

/* The slow part of resume_at, for WAY_CAREFUL. */
_Noreturn void resume_at_carefully(uint64_t a, uint64_t b, uintptr_t rsp, uintptr_t rip, uint64_t c,
                                   uint64_t d);

/* Starts a handler or ends a call in `group`, which has the current thread; without the lock. */
static ALWAYS_INLINE _Noreturn void resume_at(const struct cap_group *group, uintptr_t rip,
                                              uintptr_t rsp, uint64_t a, uint64_t b, uint64_t c,
                                              uint64_t d)
{
    this_cpu->exit_to = group->exit_to;
    if (group->way_out == WAY_DOMAIN) {
        this_cpu->events.domain_exits++;
        exit_call_to_domain(a, b, rsp, rip, c, d);
    }
    if (unlikely(group->way_out > WAY_DOMAIN))
        resume_at_carefully(a, b, rsp, rip, c, d);
    this_cpu->events.ring3_exits++;
    exit_call_to_ring3(a, b, rsp, rip, c, d);
}
