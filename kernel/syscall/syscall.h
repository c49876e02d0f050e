/*
 * The sys_* functions, which uapi/syscall_table.h documents. This folder checks capabilities and
 * pointers, all of them before anything changes, and leaves the work to the other folders.
 */
#pragma once

#include <object/thread.h>
#include <object/user_memory.h>
#include <sched/pause.h>
#include <sched/wait.h>
#include <uapi/syscall_numbers.h>

#define SYSCALL(name, ...) long sys_##name(SYSCALL_BY_ARITY(SYSCALL_PARAMETERS, ##__VA_ARGS__));
#define YIELDING_SYSCALL(name, ...) \
    struct next sys_##name(SYSCALL_BY_ARITY(SYSCALL_PARAMETERS, ##__VA_ARGS__));
#include <uapi/syscall_table.h>
#undef SYSCALL

static inline struct cap_group *caller(void)
{
    return this_cpu->thread->group;
}

static inline long lookup(cap_t cap, const struct object_type *type, uint32_t rights, void *object)
{
    return cap_lookup(&caller()->caps, cap, type, rights, object);
}

static inline long require_own_right(uint32_t right)
{
    return caller()->caps.slots[CAP_SELF].rights & right ? 0 : -EPERM;
}
