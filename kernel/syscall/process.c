/* Capabilities and processes. */
#include <ipc/connect.h>
#include <ipc/notification.h>
#include <object/chain.h>
#include <object/epk.h>
#include <object/trace.h>
#include <place/move.h>
#include <place/twins.h>
#include <process/process.h>
#include <syscall/syscall.h>

#define OWN_RIGHTS (RIGHT_CONNECT | RIGHT_MANAGE)
#define PERMITS (uint32_t)(RIGHT_CALL | RIGHT_AUDIT | RIGHT_CONSOLE)

static long lookup_live_group(cap_t cap, uint32_t rights, struct cap_group **group)
{
    TRY(lookup(cap, &cap_group_type, rights, group));
    return cap_group_is_alive(*group) ? 0 : -ESRCH;
}

long sys_cap_close(cap_t cap)
{
    return cap == CAP_SELF || cap == CAP_SELF_VMSPACE ? -EPERM : cap_close(&caller()->caps, cap);
}

long sys_cap_copy(cap_t group, cap_t cap, uint32_t rights)
{
    struct cap_group *target;
    struct capability copy;

    TRY(lookup_live_group(group, RIGHT_MANAGE, &target));
    TRY(cap_derive(&caller()->caps, cap, rights, &copy));
    return cap_install(&target->caps, copy.object, copy.rights);
}

static long create_group(const char *name, size_t name_length, cap_t on_death,
                         struct account *parent)
{
    char text[PROCESS_NAME_BYTES] = "";
    struct notification *notification = NULL;
    struct cap_group *group;

    TRY(require_own_right(RIGHT_SYSTEM));
    TRY(copy_in(caller(), text, name, MIN(name_length, sizeof(text) - 1)));
    if (on_death != -1)
        TRY(lookup(on_death, &notification_type, RIGHT_WRITE, &notification));
    TRY(cap_next_free(&caller()->caps));
    TRY(cap_group_create(text, parent, OWN_RIGHTS | RIGHT_CALL, &group));
    group->on_death = notification ? object_get(notification) : NULL;
    return cap_install(&caller()->caps, object_get(group), OWN_RIGHTS | RIGHT_PLACE);
}

long sys_cap_group_create(const char *name, size_t name_length, cap_t on_death)
{
    const struct endpoint *client = chain_caller(caller(), this_cpu->thread->index);

    return create_group(name, name_length, on_death, account_of(client ? client->group : caller()));
}

long sys_cap_group_create_job(const char *name, size_t name_length, cap_t on_death, uint32_t rank)
{
    return rank < RANK_COUNT ? create_group(name, name_length, on_death, &rank_accounts[rank])
                             : -EINVAL;
}

long sys_cap_group_vmspace(cap_t group)
{
    struct cap_group *target;

    TRY(lookup_live_group(group, RIGHT_MANAGE, &target));
    return cap_install(&caller()->caps, object_get(target->vmspace), RIGHT_WRITE);
}

long sys_cap_group_start(cap_t group, uintptr_t entry, uintptr_t argument, uint32_t placement)
{
    uint32_t rights = RIGHT_MANAGE | (placement == PLACEMENT_USER ? 0 : RIGHT_PLACE);
    struct cap_group *target;

    TRY(lookup_live_group(group, rights, &target));
    return cap_group_start(target, entry, argument, placement);
}

struct next sys_cap_group_kill(cap_t group, int status)
{
    struct cap_group *target;

    OR_ANSWER(lookup_live_group(group, RIGHT_MANAGE, &target));
    bool is_own_end = target == caller();
    cap_group_kill(target, status);
    return is_own_end ? AS_SAVED : answer(0);
}

static void add_memory(struct process_info *info, const struct vmspace *memory)
{
    info->resident_bytes += memory ? memory->resident * PAGE_BYTES : 0;
    info->promised_bytes += memory ? memory->account->own[RESOURCE_PROMISED] * PAGE_BYTES : 0;
}

long sys_cap_group_info(cap_t group, struct process_info *info)
{
    struct cap_group *target;
    struct process_info out;
    enum forbidden kind;

    TRY(lookup(group, &cap_group_type, RIGHT_MANAGE, &target));
    const struct vmspace *vmspace = target->vmspace;
    memset(&out, 0, sizeof(out));
    memcpy(out.name, target->name, sizeof(out.name));
    out.pid = target->pid;
    out.state = target->state;
    out.placement = placement_of(&target->place);
    out.key = target->place.key;
    out.uses = target->uses;
    out.threads = target->thread_count;
    out.exit_status = target->exit_status;
    out.slot = target->base;
    add_memory(&out, vmspace);
    for (size_t i = 0; target->epk && cap_group_is_alive(target) && i < EPK_GROUPS; i++)
        add_memory(&out, target->epk->memory[i]);
    out.calls_served = connection_calls_served(target);
    out.cpu_ns = target->cpu_ns;
    out.space = target->place.space ? space_number(target->place.space) : 0;
    for (size_t i = 0; i < PLACEMENT_COUNT; i++) {
        out.forbidden[i].at = vmspace_first_found(vmspace, place_kinds[i].forbids, &kind);
        if (out.forbidden[i].at)
            format_text(out.forbidden[i].name, sizeof(out.forbidden[i].name), "%s",
                        scan_name(kind));
    }
    out.crash = target->crash;
    return copy_out(caller(), info, &out, sizeof(out));
}

long sys_process_lingers(uint32_t pid)
{
    TRY(require_own_right(RIGHT_SYSTEM));
    for_each_process(server)
        if (account_of(server)->rank != RANK_JOB && connection_lingers(server, pid))
            return true;
    return chores_are_pending();
}

struct next sys_cap_group_migrate(cap_t group, uint32_t placement, struct migration_cost *cost)
{
    struct cap_group *target;
    struct migration_cost out;
    size_t size = cost ? sizeof(out) : 0;

    OR_ANSWER(lookup_live_group(group, RIGHT_PLACE, &target));
    OR_ANSWER(user_check(caller(), cost, size, true));
    if (!place_prepare(target, placement))
        return REPEAT_CALL;
    OR_ANSWER(place_move(target, placement, &out));
    if (out.ticks)
        trace(TRACE_MIGRATE, target, placement_of(&target->place), out.ticks, out.key);
    return answer(copy_out(caller(), cost, &out, size));
}

long sys_cap_group_limit_spin(cap_t group, uint64_t ns)
{
    struct cap_group *target;

    TRY(lookup_live_group(group, RIGHT_PLACE, &target));
    target->spin_limit_ns = ns;
    return 0;
}

long sys_cap_group_permit(cap_t group, uint32_t rights)
{
    struct cap_group *target;

    TRY(lookup_live_group(group, RIGHT_PLACE, &target));
    if (rights & ~PERMITS)
        return -EINVAL;
    uint32_t *own = &target->caps.slots[CAP_SELF].rights;
    *own = (*own & ~PERMITS) | rights;
    return 0;
}

long sys_cap_group_twin(cap_t group, const struct code_twin *twin)
{
    static struct code_twin copy; /* too large for the stack, and safe under the lock */
    struct cap_group *target;

    TRY(lookup_live_group(group, RIGHT_PLACE, &target));
    TRY(copy_in(caller(), &copy, twin, sizeof(copy)));
    return twins_add(target, &copy);
}

long sys_cap_group_connection(cap_t group, uint32_t from, struct connection_info *info)
{
    struct cap_group *target;
    struct connection_info out;

    TRY(lookup_live_group(group, RIGHT_MANAGE, &target));
    for (uint32_t number = from; number < MAX_ENDPOINTS; number++) {
        const struct endpoint *end = target->endpoints[number];
        if (!end || end->is_server || end->connection->is_closed)
            continue;
        connection_describe(end->connection, &out);
        TRY(copy_out(caller(), info, &out, sizeof(out)));
        return number;
    }
    return -ENOENT;
}
