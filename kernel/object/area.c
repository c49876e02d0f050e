#include <object/area.h>
#include <object/chain.h>

_Static_assert(RECORD_ENDPOINTS == MAX_ENDPOINTS, "a record counts calls for every endpoint");
_Static_assert(AREA_BUFFERS + (long)MAX_ENDPOINTS * IPC_BUFFER_BYTES <=
                   AREA_THREAD_POINTER - AREA_TLS_BYTES,
               "");

#define READ_WRITE (VM_READ | VM_WRITE)

struct list area_remains = LIST_EMPTY(area_remains);

struct call_record *area_record(struct cap_group *group, struct account *payer, uint32_t index)
{
    if (group->records[index])
        return group->records[index];

    struct call_record *record =
        vmspace_new_page(group->vmspace, payer, area_base(group, index) + AREA_RECORD, READ_WRITE);
    if (record)
        frame_get(record);
    return group->records[index] = record;
}

static uintptr_t buffer_of(const struct endpoint *end, uint32_t index)
{
    return area_base(end->group, index) + AREA_BUFFERS + (uintptr_t)end->number * IPC_BUFFER_BYTES;
}

/* Sharing is by aliasing: each end maps the same frame in its own slot, under its own key. */
static bool fill_buffer(const struct endpoint *end, struct account *payer, uint32_t index,
                        uintptr_t page)
{
    const struct endpoint *peer = end->peer;
    uintptr_t twin = buffer_of(peer, index) + (page - buffer_of(end, index));
    uint64_t entry =
        cap_group_is_alive(peer->group) ? vmspace_lookup(peer->group->vmspace, twin) : 0;

    if (entry)
        return vmspace_put_page(end->group->vmspace, payer, page, entry_frame(entry), READ_WRITE);
    return vmspace_new_page(end->group->vmspace, payer, page, READ_WRITE);
}

static long fill(struct cap_group *group, struct account *payer, uint32_t index, uintptr_t page)
{
    uintptr_t offset = page % AREA_BYTES;
    const struct endpoint *end = endpoint_of(group, (offset - AREA_BUFFERS) / IPC_BUFFER_BYTES);
    bool is_filled;

    if (!area_record(group, payer, index)) /* so an area without a record is known to be empty */
        return -ENOMEM;
    uintptr_t extra = (uintptr_t)group->records[index]->upcall.extra_stack_mib << 20;
    if (offset == AREA_RECORD)
        is_filled = true;
    else if ((offset + extra >= AREA_RECORD - AREA_STACK_BYTES && offset < AREA_EPK_END) ||
             (offset >= AREA_THREAD_POINTER - AREA_TLS_BYTES && offset <= AREA_THREAD_POINTER) ||
             (offset >= AREA_SPARE_STACK - AREA_SPARE_STACK_BYTES && offset < AREA_SPARE_STACK))
        is_filled = vmspace_new_page(group->vmspace, payer, page, READ_WRITE);
    else if (end)
        is_filled = fill_buffer(end, payer, index, page);
    else
        return -EFAULT;
    return is_filled ? 0 : -ENOMEM;
}

long area_fill(struct cap_group *group, uintptr_t address)
{
    uintptr_t page = ALIGN_DOWN(address, PAGE_BYTES);
    uint32_t index = (uint32_t)((page - area_base(group, 0)) >> AREA_SHIFT);
    const struct thread *thread = threads[index];

    /* Only a thread's own first visit makes its record, which sched/pause.c relies on. */
    if (!thread || (thread != this_cpu->thread && !group->records[index]))
        return -EFAULT;
    struct cap_group *cause = thread == this_cpu->thread ? thread->home : group;
    long result = fill(group, account_of(cause), index, page);
    if (result != -ENOMEM || cause == group)
        return result;

    /*
     * A handler cannot be stopped half-way, so the server pays, and a greedier client is ended to
     * bound that. The thread may be in a gate, and is first stepped out of it.
     */
    if (account_is_greedier(account_of(cause), account_of(group))) {
        cause->is_overdrawn = true;
        ask_to_schedule();
    }
    return fill(group, account_of(group), index, page);
}

void area_release_record(struct cap_group *group, uint32_t index)
{
    struct call_record *record = group->records[index];

    if (!record)
        return;
    for_each_endpoint(end, group)
        if (end->is_server)
            end->connection->calls_retired += record->calls[end->number];
    group->records[index] = NULL;
    frame_put(record);
}

/* The records of a thread that is running on another CPU change as they are read. */
static bool may_need(const struct thread *thread, const struct cap_group *group)
{
    return (thread->state == THREAD_RUNNING && thread != this_cpu->thread &&
            !cpus[thread->cpu_number]->is_quiet) ||
           chain_passes_through(thread, group);
}

/* A record may say anything, so it is kept only while its thread's chain really passes through. */
void area_sweep_remains(void)
{
    struct cap_group *group;

    list_for_each(group, &area_remains, in_remains) {
        bool is_needed = false;
        for (uint32_t index = 0; index < MAX_THREADS; index++) {
            if (!group->records[index])
                continue;
            if (threads[index] && may_need(threads[index], group))
                is_needed = true;
            else
                area_release_record(group, index);
        }
        if (!is_needed)
            list_remove(&group->in_remains);
    }
}

void area_clear_everywhere(uint32_t index)
{
    for_each_process(group) {
        if (!group->records[index])
            continue;
        area_release_record(group, index);
        vmspace_drop(group->vmspace, area_base(group, index), AREA_BYTES);
        vmspace_adopt_table(group->vmspace, area_base(group, index), LEVEL_LARGE);
    }
}

void area_forget_endpoint(const struct endpoint *end)
{
    struct cap_group *group = end->group;

    if (!cap_group_is_alive(group))
        return;
    for_each_thread(thread) {
        if (!group->records[thread->index])
            continue;
        group->records[thread->index]->calls[end->number] = 0;
        vmspace_drop(group->vmspace, buffer_of(end, thread->index), IPC_BUFFER_BYTES);
    }
}
