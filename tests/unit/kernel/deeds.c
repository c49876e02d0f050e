#include "deeds.h"

#include <arch/clock.h>
#include <arch/power.h>
#include <ipc/notification.h>
#include <object/area.h>
#include <object/user_memory.h>

#include "memory_domains.h"

#define MOST_PROCESSES 24

struct tally tally;
uint64_t deeds_seed;

uint64_t draw(uint64_t below)
{
    deeds_seed = deeds_seed * 6364136223846793005u + 1442695040888963407u;
    return (deeds_seed >> 24) % below;
}

long count_refusal(long result)
{
    tally.refused += result == -ENOMEM;
    return result;
}

struct cap_group *here(void)
{
    return this_cpu->thread->group;
}

uintptr_t own_area(void)
{
    return area_base(here(), this_cpu->thread->index);
}

uintptr_t scratch_page(void)
{
    uintptr_t page = own_area() + AREA_LOCAL;

    return machine_touch(page) ? page : 0;
}

/* Of that type, or with NULL of any; -1 if the process has none. */
static cap_t some_cap(const struct object_type *type)
{
    cap_t chosen = -1;
    uint64_t seen = 0;

    for (cap_t cap = CAP_SELF_VMSPACE + 1; cap < 100; cap++) {
        const struct object *object = here()->caps.slots[cap].object;
        if (object && (!type || object->type == type) && !draw(++seen))
            chosen = cap;
    }
    return chosen;
}

static uint32_t some_endpoint(void)
{
    return (uint32_t)draw(here()->endpoint_limit + 1);
}

static const struct region *some_region(void)
{
    const struct region *chosen = NULL;
    struct region *region;
    uint64_t seen = 0;

    list_for_each(region, &here()->vmspace->regions, in_vmspace)
        if (!draw(++seen))
            chosen = region;
    return chosen;
}

/* Few enough shared spaces that they open, fill up and close again. */
static uint32_t some_placement(void)
{
    uint32_t placement = (uint32_t)draw(PLACEMENT_COUNT);

    if (placement == PLACEMENT_SHARED && draw(2))
        return PLACEMENT_IN_SPACE(FIRST_SHARED_SPACE + (uint32_t)draw(3));
    return placement;
}

size_t some_size(void)
{
    return (draw(4) ? 1 + draw(20) : 1 + draw(1500)) * PAGE_BYTES;
}

static deadline_t soon(void)
{
    return clock_now() + draw(20 * NS_PER_MS);
}

static void map(uintptr_t scratch)
{
    cap_t pmo = draw(3) ? -1 : some_cap(&pmo_type);
    struct map_request request = {
        .size = pmo < 0 ? some_size() : ((struct pmo *)here()->caps.slots[pmo].object)->size,
        .pmo = pmo < 0 ? PMO_ANONYMOUS : pmo,
        .flags = VM_READ | VM_WRITE,
    };

    copy_out(here(), (void *)scratch, &request, sizeof(request));
    CALL(vmspace_map, CAP_SELF_VMSPACE, scratch);
}

static uintptr_t somewhere_mapped(void)
{
    const struct region *region = some_region();

    return region->start + draw((region->end - region->start) / PAGE_BYTES) * PAGE_BYTES;
}

static void unmap(uintptr_t scratch __attribute__((unused)))
{
    uintptr_t start = somewhere_mapped();

    CALL(vmspace_unmap, CAP_SELF_VMSPACE, start, some_size());
}

static void protect(uintptr_t scratch __attribute__((unused)))
{
    uintptr_t start = somewhere_mapped();
    size_t size = some_size();

    CALL(vmspace_protect, start, size, draw(3) ? VM_READ | VM_WRITE : draw(2));
}

/* As the kernel writes a result. The frame must then be no other process's private one. */
static void write_somewhere(uintptr_t scratch __attribute__((unused)))
{
    uintptr_t address = somewhere_mapped();
    bool was_shared = entry_is_shared(vmspace_lookup(here()->vmspace, address));

    if (CALL(cap_group_info, CAP_SELF, address) != 0)
        return;
    assert(!entry_is_shared(vmspace_lookup(here()->vmspace, address)));
    tally.unshared += was_shared;
}

/* A run of pages in a mapping, on the stack, or in a buffer. It may end in a crash. */
static void touch(uintptr_t scratch __attribute__((unused)))
{
    uintptr_t address = somewhere_mapped();
    uintptr_t end = vmspace_region(here()->vmspace, address)->end;
    uint32_t endpoint = some_endpoint();

    if (draw(2)) {
        end = own_area() + AREA_RECORD;
        address = end - some_size();
    } else if (draw(2) && (endpoint_of(here(), endpoint) || !draw(20))) {
        address = own_area() + AREA_BUFFERS + (uintptr_t)endpoint * IPC_BUFFER_BYTES;
        end = address + IPC_BUFFER_BYTES;
    }
    for (uint64_t count = draw(40); count && address < end && machine_touch(address); count--)
        address += PAGE_BYTES;
}

static void connect(uintptr_t scratch)
{
    if (CALL(ipc_register_server, here()->base + SLOT_IMAGE, draw(2) * IPC_REPORT_CLOSED) != -EINTR)
        tally.connected += CALL(ipc_connect, some_cap(&cap_group_type), 0, scratch) >= 0;
}

static void call(uintptr_t scratch __attribute__((unused)))
{
    const struct thread *thread = this_cpu->thread;
    const struct cap_group *client = here();
    uint64_t number = SYSCALL_IPC + some_endpoint();
    const struct endpoint *end = endpoint_of(client, number - SYSCALL_IPC);

    tally.bridged += end && end->connection->carrier == BY_VMFUNC;
    tally.shared += placement_of(&client->place) == PLACEMENT_SHARED;
    machine_syscall(number, 0, 0, 0, 0);
    tally.called += this_cpu->thread == thread && here() != client;
}

void return_from_call(void)
{
    uint32_t number = here()->records[this_cpu->thread->index]->entered - 1;

    /* A process that has spoilt its record still has its entries to return by. */
    for_each_endpoint(end, here())
        if (end->is_server &&
            (!endpoint_of(here(), number) || !here()->endpoints[number]->is_server))
            number = end->number;
    machine_syscall(SYSCALL_IPC + number, 0, 0, 0, 0);
}

static void reply(uintptr_t scratch __attribute__((unused)))
{
    if (this_cpu->thread != threads[0]) /* the manager does not give its own thread away */
        return_from_call();
}

/* In the record of any thread, as a process can. The first thread outlives them all. */
static void scribble(uintptr_t scratch __attribute__((unused)))
{
    uint32_t index = draw(2) ? this_cpu->thread->index : (uint32_t)(draw(2) * draw(32));

    if (!threads[index] || !machine_touch(area_base(here(), index) + AREA_RECORD))
        return;
    if (draw(3))
        here()->records[index]->waiting = some_endpoint();
    if (draw(3))
        here()->records[index]->entered = draw(8) ? some_endpoint() : LINK_HOME;
    tally.scribbled++;
}

static void pass_capabilities(uintptr_t scratch __attribute__((unused)))
{
    uint32_t endpoint = some_endpoint();
    uint64_t position = draw(2);

    if (draw(2))
        CALL(ipc_offer_cap, endpoint, position, some_cap(NULL), RIGHTS_ALL);
    else
        CALL(ipc_accept_cap, endpoint, position);
}

static void close_something(uintptr_t scratch __attribute__((unused)))
{
    CALL(cap_close, some_cap(NULL));
}

static void make_something(uintptr_t scratch __attribute__((unused)))
{
    switch (draw(4)) {
    case 0:
        CALL(pmo_create, some_size());
        break;
    case 1:
        CALL(notification_create);
        break;
    case 2:
        CALL(thread_create, here()->base + SLOT_IMAGE);
        break;
    default: {
        long bytes = (long)draw(300000) - 100000;
        CALL(ipc_charge_memory, some_endpoint(), bytes);
    }
    }
}

static void wait(uintptr_t scratch)
{
    deadline_t deadline = draw(4) ? soon() : clock_now() + NS_PER_SECOND;

    switch (draw(5)) {
    case 0:
        CALL(notification_wait, some_cap(&notification_type), deadline);
        break;
    case 1:
        CALL(notify, some_cap(&notification_type));
        break;
    case 2:
        CALL(thread_join, some_cap(&thread_type), deadline);
        break;
    case 3:
        CALL(ipc_wait_closed, scratch, deadline);
        break;
    default:
        CALL(sleep, deadline);
    }
}

static void end(uintptr_t scratch __attribute__((unused)))
{
    if (draw(4))
        CALL(thread_exit);
    else
        CALL(cap_group_kill, CAP_SELF, 1);
}

static void arrange_refusal(uintptr_t scratch __attribute__((unused)))
{
    CALL(memory_refuse, draw(12));
}

static size_t count_processes(void)
{
    size_t count = 0;

    for (size_t rank = 0; rank < RANK_COUNT; rank++)
        count += rank_accounts[rank].used[RESOURCE_PROCESSES];
    return count;
}

/* Any step may be refused, which leaves a process that is only partly made. */
static void start_process(uintptr_t scratch)
{
    if (count_processes() >= MOST_PROCESSES)
        return;
    long group = this_cpu->thread->home != here()
                     ? CALL(cap_group_create, scratch, 0, -1)
                     : CALL(cap_group_create_job, scratch, 0, -1, draw(4) ? RANK_JOB : RANK_SERVER);
    long vmspace = group < 0 ? group : CALL(cap_group_vmspace, group);
    if (vmspace < 0)
        return;

    uintptr_t entry = ((struct cap_group *)here()->caps.slots[group].object)->base + SLOT_IMAGE;
    struct load_request code = {entry, (void *)(scratch + PAGE_BYTES - 1), 1, VM_READ | VM_EXECUTE};
    copy_out(here(), (void *)scratch, &code, sizeof(code));
    if (CALL(vmspace_load, vmspace, scratch) < 0 || CALL(cap_close, vmspace) < 0)
        return;
    for (int i = 0; i < 4; i++)
        if (CALL(cap_copy, group, i ? some_cap(&cap_group_type) : CAP_SELF, RIGHT_CONNECT) ==
            -EINTR)
            return;
    tally.started += CALL(cap_group_start, group, entry, 0, some_placement()) == 0;
}

/* A fork may take several calls, and any of them may be refused. */
static void fork_client(uintptr_t scratch)
{
    const struct thread *thread = this_cpu->thread;
    long group = count_processes() < MOST_PROCESSES ? CALL(cap_group_create, scratch, 0, -1) : -1;

    if (group < 0 || CALL(cap_copy, group, CAP_SELF, RIGHT_CONNECT) < 0)
        return;
    const struct cap_group *child = (void *)here()->caps.slots[group].object;
    long result = CALL(cap_group_fork, group);
    while (this_cpu->thread == thread && child->vmspace->copied_to)
        result = CALL(cap_group_fork, group);
    if (result == 0)
        tally.forked += CALL(cap_group_start, group, 0, 0, draw(2)) == 0;
}

/* One of the manager's capabilities for another process, closed instead if that one is dead. */
static void manage(uintptr_t scratch)
{
    cap_t cap = some_cap(&cap_group_type);
    const struct cap_group *group = cap < 0 ? NULL : (void *)here()->caps.slots[cap].object;

    if (!group || !cap_group_is_alive(group))
        CALL(cap_close, group ? cap : some_cap(&vmspace_type));
    else if (group->state == PROCESS_NEW || !draw(12))
        CALL(cap_group_kill, cap, 1);
    else if (draw(2))
        CALL(cap_copy, cap, some_cap(&cap_group_type), RIGHT_CONNECT);
    else
        tally.migrated += CALL(cap_group_migrate, cap, some_placement(), scratch) == 0;
}

struct deed {
    void (*act)(uintptr_t scratch);
    unsigned weight;
};

static const struct deed of_programs[] = {
    {map, 6},
    {unmap, 4},
    {protect, 3},
    {write_somewhere, 4},
    {touch, 9},
    {connect, 10},
    {use_memory_domains, 5},
    {call, 18},
    {reply, 10},
    {scribble, 4},
    {pass_capabilities, 6},
    {close_something, 3},
    {make_something, 8},
    {wait, 6},
    {end, 2},
    {arrange_refusal, 2},
    {0},
};

static const struct deed of_the_manager[] = {
    {start_process, 20}, {fork_client, 15}, {manage, 50}, {reply, 15}, {0}};

void do_random_deed(void)
{
    const struct deed *deed = here() == cap_groups[1] ? of_the_manager : of_programs;
    uintptr_t scratch = scratch_page();

    for (uint64_t lot = draw(100); lot >= deed->weight; deed++)
        lot -= deed->weight;
    if (scratch)
        deed->act(scratch);
}
