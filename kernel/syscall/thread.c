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

long sys_thread_time(uintptr_t area)
{
    const struct cap_group *group = caller();
    const struct call_record *record =
        area_holds(group, area) ? group->records[(area - group->areas) >> AREA_SHIFT] : NULL;

    return record ? (long)record->cpu_ns : -ESRCH;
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

/* The name is no frame's address: a waiter could unmap that, and steal the next owner's wakes. */
static long find_futex(const uint32_t *word, struct futex *found)
{
    uintptr_t address = (uintptr_t)word;
    uint64_t entry = IS_ALIGNED(address, sizeof(*word)) ? user_page(caller(), word, false) : 0;

    if (!entry)
        return -EFAULT;
    /* The right to a word in a memory domain comes and goes, so that is looked up every time. */
    *found =
        (struct futex){vmspace_holds(caller()->vmspace, address) ? caller() : NULL, word,
                       space_changes, futex_private_name(caller(), word), user_byte(entry, word)};
    if (!(entry & PTE_OWNED)) {
        const struct region *region = vmspace_region(caller()->vmspace, address);
        found->name = region->pmo->name + region->offset + (address - region->start);
    }
    return 0;
}

static NEVER_INLINE struct next find_and_wait(const uint32_t *word, uint32_t expected,
                                              deadline_t deadline, uint32_t flags)
{
    OR_ANSWER(find_futex(word, &this_cpu->thread->futex));
    return futex_wait(expected, deadline, flags);
}

FLATTEN struct next sys_futex_wait(const uint32_t *word, uint32_t expected, deadline_t deadline,
                                   uint32_t flags)
{
    const struct futex *last = &this_cpu->thread->futex;

    if (last->word == word && last->group == caller() && last->space_changes == space_changes)
        return futex_wait(expected, deadline, flags);
    return find_and_wait(word, expected, deadline, flags);
}

static NEVER_INLINE long find_and_wake(const uint32_t *word, uint32_t most)
{
    struct futex futex;

    return find_futex(word, &futex) ?: futex_wake(futex.name, most);
}

/* A waiter under the private name shows that the word is the process's own, which saves a walk. */
FLATTEN long sys_futex_wake(const uint32_t *word, uint32_t most)
{
    bool is_in_slot = (uintptr_t)word - caller()->base < SLOT_BYTES;
    long woken = is_in_slot ? futex_wake(futex_private_name(caller(), word), most) : 0;

    return woken ?: find_and_wake(word, most);
}

long sys_notification_create(void)
{
    struct notification *notification = notification_create(account_of(caller()));

    return notification ? cap_install(&caller()->caps, notification, RIGHT_READ | RIGHT_WRITE)
                        : -ENOMEM;
}

FLATTEN long sys_notify(cap_t notification)
{
    struct notification *target;

    TRY(lookup(notification, &notification_type, RIGHT_WRITE, &target));
    notification_signal(target);
    return 0;
}

FLATTEN struct next sys_notification_wait(cap_t notification, deadline_t deadline)
{
    struct notification *target;

    OR_ANSWER(lookup(notification, &notification_type, RIGHT_READ, &target));
    return notification_wait(target, deadline);
}
