#include <arch/power.h>
#include <ipc/connect.h>
#include <ipc/notification.h>
#include <mm/heap.h>
#include <object/area.h>
#include <object/epk.h>
#include <object/trace.h>
#include <place/move.h>
#include <process/process.h>
#include <process/thread.h>
#include <process/unwind.h>
#include <sched/pause.h>
#include <sched/wait.h>

#define FIRST_PID 1

struct process_page process_page_model;

/* The accounts have made sure that there is one. */
static uint32_t free_number(void)
{
    uint32_t number = 1;

    while (number < MAX_PROCESSES && cap_groups[number])
        number++;
    return number;
}

/* The child of a fork has its parent's slot, so a slot can be in use when its number is free. */
static uintptr_t free_slot(uint32_t number)
{
    bool is_taken[MAX_PROCESSES + 1] = {false};

    for_each_process(group)
        is_taken[group->base >> SLOT_SHIFT] = true;
    while (is_taken[number])
        number = number % MAX_PROCESSES + 1;
    return (uintptr_t)number << SLOT_SHIFT;
}

static bool furnish(struct cap_group *group)
{
    struct process_page *page =
        vmspace_new_page(group->vmspace, account_of(group), group->base + SLOT_INFO, VM_READ);

    if (!page)
        return false;
    *page = process_page_model;
    page->pid = group->pid;
    return place_first(group);
}

long cap_group_create(const char *name, struct account *parent, uint32_t own_rights,
                      struct cap_group **created)
{
    static uint32_t next_pid = FIRST_PID;
    uint32_t number = free_number();

    if (!account_allows(parent, RESOURCE_PROCESSES, 1))
        return -EAGAIN;
    struct vmspace *vmspace = vmspace_create(free_slot(number), parent);
    if (!vmspace)
        return -ENOMEM;
    struct cap_group *group = heap_alloc(vmspace->account, sizeof(*group));
    if (!group) {
        object_put(vmspace);
        return -ENOMEM;
    }
    object_init(&group->object, &cap_group_type);
    list_init(&group->closed_waiters);
    list_init(&group->in_remains);
    group->vmspace = vmspace;
    format_text(group->name, sizeof(group->name), "%s", name);
    group->base = vmspace->base;
    group->areas = group->base + SLOT_THREADS;
    group->number = number;
    group->pid = next_pid;
    if (!furnish(group)) {
        object_put(group);
        return -ENOMEM;
    }

    next_pid++;
    account_add(account_of(group), RESOURCE_PROCESSES, 1);
    cap_install(&group->caps, object_get(group), own_rights);
    cap_install(&group->caps, object_get(group->vmspace), RIGHT_WRITE);
    *created = cap_groups[number] = group;
    return 0;
}

long cap_group_start(struct cap_group *group, uintptr_t entry, uintptr_t argument,
                     uint32_t placement)
{
    struct migration_cost cost;
    struct thread *thread;

    if (group->state != PROCESS_NEW)
        return cap_group_is_alive(group) ? -EBUSY : -ESRCH;
    if (!group->forked_stack && !vmspace_is_code(group->vmspace, entry))
        return -EFAULT;
    long error = place_move(group, placement, &cost);
    if (error)
        return error;
    error = thread_create(group, entry, argument, &thread);
    if (error) {
        place_move(group, PLACEMENT_USER, &cost);
        return error;
    }
    group->vmspace->is_sealed = true;
    group->state = PROCESS_RUNNING;
    trace(TRACE_START, group, placement_of(&group->place), 0, 0);
    return 0;
}

static bool free_some_memory(struct chore *chore)
{
    struct cap_group *group = container_of(chore, struct cap_group, burial);

    return (!group->epk || epk_clear_some(group)) && vmspace_clear_some(group->vmspace);
}

static void announce_death(struct chore *chore)
{
    struct cap_group *group = container_of(chore, struct cap_group, burial);

    if (group->on_death) {
        notification_signal(group->on_death);
        object_put(group->on_death);
    }
    object_put(group);
}

void cap_group_kill(struct cap_group *group, int status)
{
    struct migration_cost cost;

    if (!cap_group_is_alive(group))
        return;
    if (group->pid == FIRST_PID)
        panic("%s, which nothing can restart, ended with status %d", group->name, status);

    pause_process(group);
    group->state = PROCESS_DEAD;
    place_move(group, PLACEMENT_USER, &cost); /* which leaves it no gate of any kind */
    account_await_successor(account_of(group));
    group->exit_status = status;
    trace(TRACE_END, group, status, 0, 0);
    group->handlers = NULL;
    connection_refuse_calls(group);
    for_each_thread(thread)
        if (thread->group == group)
            unwind_calls(thread, group, -EOWNERDEAD);
    cap_close_all(&group->caps);
    wait_cancel_abandoned();

    list_insert_before(&area_remains, &group->in_remains);
    connection_sweep();
    account_add(account_of(group), RESOURCE_PROCESSES, -1);
    cap_groups[group->number] = NULL;
    space_close(group->place.space);
    group->vmspace->space = group->place.space = NULL;
    group->burial = (struct chore){.step = free_some_memory, .finish = announce_death};
    chore_start(&group->burial);
}
