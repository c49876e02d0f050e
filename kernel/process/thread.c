#include <mm/heap.h>
#include <object/area.h>
#include <object/offer.h>
#include <object/user_memory.h>
#include <process/thread.h>
#include <sched/futex.h>
#include <sched/sched.h>
#include <sched/wait.h>
#include <uapi/end_notice.h>

_Static_assert(offsetof(struct call_record, end_flag) == END_NOTICE_OFFSET, "libc relies on this");

/*
 * Gives this index the area that a forked thread had in its parent. A gate that is run with
 * GS's base 0 looks for a record at `astray`, which must not be where the process could map one.
 */
static bool shift_areas(struct cap_group *home, uint32_t index)
{
    home->areas = home->forked_area - (uintptr_t)index * AREA_BYTES;
    uintptr_t offset = home->areas - home->base, astray = offset - INDEX_BIAS - GS_BIAS;

    return offset - SLOT_FORKED_THREADS <= 2ul * MAX_THREADS * AREA_BYTES && astray >= SLOT_INFO;
}

void thread_reset_fpu(struct thread *thread)
{
    thread->fpu = FPU_AT_START;
    thread->fpu.fs_base = area_base(thread->home, thread->index) + AREA_THREAD_POINTER;
}

long thread_create(struct cap_group *home, uintptr_t entry, uintptr_t argument,
                   struct thread **created)
{
    bool is_forked = home->forked_stack && home->state == PROCESS_NEW;
    uint32_t index = 0;

    while (index < MAX_THREADS && (threads[index] || (is_forked && !shift_areas(home, index))))
        index++;
    if (index == MAX_THREADS || home->thread_count == MAX_THREADS_PER_PROCESS ||
        !account_allows(account_of(home), RESOURCE_THREADS, 1))
        return -EAGAIN;
    struct thread *thread = heap_alloc(account_of(home), sizeof(*thread));
    if (!thread)
        return -ENOMEM;
    struct call_record *record = area_record(home, account_of(home), index);
    if (!record) {
        heap_free(thread);
        return -ENOMEM;
    }

    record->entered = LINK_HOME;
    object_init(&thread->object, &thread_type);
    thread->index = index;
    thread->home = object_get(home);
    thread->group = home;
    thread->affinity = this_cpu->thread && this_cpu->thread->home == home
                           ? this_cpu->thread->affinity
                           : UINT32_MAX;
    thread->cpu_number = this_cpu->number;
    thread->has_frame = true;
    thread->frame.rdi = argument;
    thread->frame.iret.rip = entry;
    thread->frame.iret.rsp = area_base(home, index) + AREA_RECORD - sizeof(uintptr_t);
    list_init(&thread->in_timers);
    list_init(&thread->joiners);
    list_init(&thread->offers);
    thread_reset_fpu(thread);
    if (is_forked)
        thread_send(thread, (struct landing){home, home->base + SLOT_SYSCALL + SYSCALL_PAGE_RETURN,
                                             home->forked_stack});

    home->thread_count++;
    account_add(account_of(home), RESOURCE_THREADS, 1);
    threads[index] = thread;
    thread_index_limit = MAX(thread_index_limit, index + 1);
    sched_ready(thread);
    *created = thread;
    return 0;
}

/* Tells each process that asked. */
static void send_end_notices(uint32_t index)
{
    const uint32_t one = 1;

    for_each_process(group) {
        if (!group->records[index] || !cap_group_is_alive(group))
            continue;
        struct end_notice notice = {group->records[index]->end_flag,
                                    group->records[index]->end_bell};
        if (!copy_out(group, notice.flag, &one, sizeof(one)) &&
            !copy_out(group, notice.bell, &one, sizeof(one)))
            futex_wake(futex_private_name(group, notice.bell), 1);
    }
}

void thread_end(struct thread *thread)
{
    for_each_process(group)
        if (group->records[thread->index])
            pause_process(group); /* which is about to lose the thread's area */
    if (thread->state == THREAD_RUNNING)
        cpus[thread->cpu_number]->thread = NULL;
    list_remove(&thread->in_queue);
    list_remove(&thread->in_timers);
    thread->state = THREAD_ENDED;
    threads[thread->index] = NULL;
    while (thread_index_limit && !threads[thread_index_limit - 1])
        thread_index_limit--;

    offers_withdraw(thread, NULL);
    send_end_notices(thread->index);
    area_clear_everywhere(thread->index);
    wait_wake_all(&thread->joiners, 0);
    thread->home->thread_count--;
    account_add(account_of(thread->home), RESOURCE_THREADS, -1);
    object_put(thread->home);
    object_put(thread);
}

void thread_send(struct thread *thread, struct landing to)
{
    thread->group = to.group;
    thread->has_frame = false;
    thread->rip = to.rip;
    thread->rsp = to.rsp;
}
