/* Threads, futexes and notifications. */
#include <ipc/connect.h>
#include <ipc/notification.h>
#include <process/process.h>
#include <process/thread.h>
#include <sched/futex.h>
#include <syscall/syscall.h>

long sys_thread_create(uintptr_t entry, uintptr_t argument)
{
    struct thread *thread;

    if (!vmspace_is_code(caller()->vmspace, entry))
        return -EFAULT;
    TRY(cap_next_free(&caller()->caps));
    TRY(thread_create(caller(), entry, argument, &thread));
    return cap_install(&caller()->caps, object_get(thread), RIGHT_READ);
}

struct next sys_thread_exit(void)
{
    struct cap_group *group = caller();

    if (group != this_cpu->thread->home)
        return answer(-EPERM);
    if (group->thread_count == 1 && !group->handlers) {
        cap_group_kill(group, 0);
    } else {
        thread_end(this_cpu->thread);
        connection_sweep();
    }
    return AS_SAVED;
}

struct next sys_thread_join(cap_t thread, deadline_t deadline)
{
    struct thread *target;

    OR_ANSWER(lookup(thread, &thread_type, RIGHT_READ, &target));
    if (target == this_cpu->thread)
        return answer(-EDEADLK);
    return target->state == THREAD_ENDED ? answer(0)
                                         : wait_on(&target->joiners, deadline, WAIT_CANCELLABLE);
}

long sys_thread_set_affinity(uint32_t cpus_allowed)
{
    struct thread *thread = this_cpu->thread;
    uint32_t present = (uint32_t)((1ul << cpu_count) - 1);

    if (thread->group != thread->home)
        return -EPERM;
    if (!(cpus_allowed & present))
        return -EINVAL;
    thread->affinity = cpus_allowed & present;
    return sys_yield();
}

long sys_thread_cpu(void)
{
    return this_cpu->number;
}

long sys_yield(void)
{
    ask_to_schedule();
    return 0;
}

struct next sys_sleep(deadline_t deadline)
{
    return wait_on(NULL, deadline, WAIT_CANCELLABLE);
}

/* Not the frame's address: a waiter could unmap it, and then steal the next owner's wake-ups. */
static uint64_t futex_name(uint64_t entry, const uint32_t *word)
{
    uintptr_t address = (uintptr_t)word;

    if (entry & PTE_OWNED)
        return futex_private_name(caller(), word);
    const struct region *region = vmspace_region(caller()->vmspace, address);
    return region->pmo->name + region->offset + (address - region->start);
}

static uint64_t futex_page(const uint32_t *word)
{
    return IS_ALIGNED((uintptr_t)word, sizeof(*word)) ? user_page(caller(), word, false) : 0;
}

struct next sys_futex_wait(const uint32_t *word, uint32_t expected, deadline_t deadline,
                           uint32_t flags)
{
    uint64_t entry = futex_page(word);

    if (!entry)
        return answer(-EFAULT);
    if (flags & ~(FUTEX_CANCELLABLE | FUTEX_INTERRUPTIBLE))
        return answer(-EINVAL);
    if (*(const volatile uint32_t *)user_byte(entry, word) != expected)
        return answer(-EAGAIN);
    return futex_wait(futex_name(entry, word), deadline,
                      (flags & FUTEX_CANCELLABLE ? WAIT_CANCELLABLE : WAIT_FOR_LOCK) |
                          (flags & FUTEX_INTERRUPTIBLE ? WAIT_INTERRUPTIBLE : 0));
}

long sys_futex_wake(const uint32_t *word, uint32_t most)
{
    uint64_t entry = futex_page(word);

    return entry ? futex_wake(futex_name(entry, word), most) : -EFAULT;
}

long sys_notification_create(void)
{
    struct notification *notification = notification_create(account_of(caller()));

    return notification ? cap_install(&caller()->caps, notification, RIGHT_READ | RIGHT_WRITE)
                        : -ENOMEM;
}

long sys_notify(cap_t notification)
{
    struct notification *target;

    TRY(lookup(notification, &notification_type, RIGHT_WRITE, &target));
    notification_signal(target);
    return 0;
}

struct next sys_notification_wait(cap_t notification, deadline_t deadline)
{
    struct notification *target;

    OR_ANSWER(lookup(notification, &notification_type, RIGHT_READ, &target));
    return notification_wait(target, deadline);
}
