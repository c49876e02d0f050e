#include <sched/pause.h>

struct cpu *volatile pauser;

/*
 * Gates do not keep thread->group. Only VMFUNC takes a thread out of its space, and then only into
 * a process that has a record for it: the first visit needs the lock, to make one.
 */
static bool is_affected(const struct cpu *cpu, const struct space *space)
{
    if (!space || (__atomic_load_n(&cpu->flags, __ATOMIC_ACQUIRE) & CPU_PASSING))
        return true;
    const struct space *last = cpu->thread ? cpu->thread->group->place.space : NULL;
    for (unsigned key = 0; last && last->has_view && space->has_view && key < KEY_COUNT; key++)
        if (space->members[key] && space->members[key]->records[cpu->thread->index])
            return true;
    return last == space;
}

void pause_space(const struct space *space)
{
    pauser = this_cpu->self;
    for_each_cpu(cpu)
        __atomic_fetch_or(&cpu->flags, CPU_MUST_LOOK, __ATOMIC_SEQ_CST);
    for (;;) { /* while the lock is lent, more CPUs may turn out to be affected */
        uint32_t awaited = 0;
        for_each_cpu(cpu)
            if (cpu != pauser && !cpu->is_quiet && is_affected(cpu, space))
                awaited |= 1u << cpu->number;
        if (!awaited)
            return;
        this_cpu->pokes_due |= awaited;
        kernel_unlock();
        for (; awaited; awaited &= awaited - 1)
            while (!cpus[__builtin_ctz(awaited)]->is_quiet)
                cpu_relax();
        kernel_lock();
    }
}

void pause_process(const struct cap_group *group)
{
    if (group->vmspace->space)
        pause_space(group->vmspace->space);
}

bool wait_at_safe_point(void)
{
    const struct cap_group *group = this_cpu->thread ? this_cpu->thread->group : NULL;

    if (pauser == this_cpu->self)
        pauser = NULL;
    while (pauser) {
        if (this_cpu->thread)
            fpu_save(&this_cpu->thread->fpu);
        this_cpu->is_quiet = true;
        kernel_unlock();
        while (pauser)
            cpu_relax();
        kernel_lock();
        if (this_cpu->thread)
            fpu_load(&this_cpu->thread->fpu);
    }
    this_cpu->is_quiet = false;
    this_cpu->flags = 0;
    space_catch_up();
    return this_cpu->thread && this_cpu->thread->group == group;
}
