/* Upcalls, and stopping a process. */
#include <posix/upcall.h>
#include <syscall/syscall.h>

long sys_upcall_accept(uintptr_t entry)
{
    struct thread *thread = this_cpu->thread;

    if (thread->group != thread->home)
        return -EPERM;
    if (!vmspace_is_code(caller()->vmspace, entry))
        return -EFAULT;
    thread->upcall.entry = entry;
    return thread->index;
}

long sys_upcall_raise(uint32_t index)
{
    struct thread *target = index < MAX_THREADS ? threads[index] : NULL;

    if (!target || target->home != caller() || !target->upcall.entry)
        return -ESRCH;
    upcall_raise(target);
    return 0;
}

struct next sys_upcall_return(const struct upcall_frame *frame)
{
    if (caller() != this_cpu->thread->home || !this_cpu->thread->upcall.entry)
        return answer(-EPERM);
    OR_ANSWER(upcall_return(frame));
    return AS_SAVED;
}

long sys_cap_group_stop(cap_t group, uint32_t is_stopped)
{
    struct cap_group *target;

    TRY(lookup(group, &cap_group_type, RIGHT_PLACE, &target));
    cap_group_stop(target, is_stopped);
    return 0;
}
