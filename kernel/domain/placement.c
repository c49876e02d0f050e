#include <arch/world.h>
#include <domain/placement.h>
#include <domain/twins.h>
#include <gate.h>
#include <ipc/entries.h>
#include <mm/roots.h>

#define REKEY_AT_ONCE 16384 /* entries */

const char *domains_refused;
bool scanner_is_off;

static struct cap_group *domains[MAX_DOMAINS + 1];

struct cap_group *domain_with_key(unsigned key)
{
    return domains[key];
}

struct cap_group *domain_with_pkru(uint32_t pkru)
{
    for (unsigned key = 1; key <= MAX_DOMAINS; key++)
        if (pkru == gate_pkru(key))
            return domains[key];
    return NULL;
}

uint32_t placement_free_keys(void)
{
    uint32_t count = 0;

    for (unsigned key = 1; key <= MAX_DOMAINS; key++)
        count += !domains[key];
    return domains_refused ? 0 : count;
}

/* Its pages still carry its last key, so that one costs no walk. */
static unsigned choose_key(const struct cap_group *group)
{
    if (group->vmspace->key && !domains[group->vmspace->key])
        return group->vmspace->key;
    for (unsigned key = 1; key <= MAX_DOMAINS; key++)
        if (!domains[key])
            return key;
    return 0;
}

/* Takes over the reference to `frame`. */
static bool use_syscall_page(struct cap_group *group, void *frame)
{
    bool mapped = vmspace_put_page(group->vmspace, account_of(group), group->base + SLOT_SYSCALL,
                                   frame, VM_EXECUTE);

    frame_put(frame);
    return mapped;
}

bool placement_init(struct cap_group *group)
{
    group->key = 0;
    group->exit_to = physical_of(group->vmspace->user_root);
    return use_syscall_page(group, entries_ring3_syscalls());
}

/* For the connection at `end`, as it will be once that end's process has `key`. */
static long write_gates_at(const struct endpoint *end, unsigned key)
{
    unsigned client_key = end->is_server ? end->peer->group->key : key;
    unsigned server_key = end->is_server ? key : end->peer->group->key;

    if (!server_key || end->connection->is_closed)
        return 0;
    return entries_write_gates(end->connection, client_key, server_key);
}

static void move_out(struct cap_group *group, struct migration_cost *cost)
{
    unsigned key = group->key;

    for_each_endpoint(end, group) {
        cost->connections_changed += end->connection->carrier == BY_GATES;
        entries_use_stubs(end->connection);
        /* If no reply gate can be written the stub stays, and is only a little slower. */
        if (write_gates_at(end, 0) == 0)
            entries_use_gates(end->connection);
    }
    placement_init(group);
    vmspace_unlink(group->vmspace);
    domains[key] = NULL; /* no table, gate or TLB grants it any more */
}

static long write_gates(struct cap_group *group, unsigned key)
{
    for_each_endpoint(end, group) {
        long error = write_gates_at(end, key);
        if (error)
            return error;
    }
    return 0;
}

static long move_in(struct cap_group *group, struct migration_cost *cost)
{
    unsigned key = choose_key(group);
    void *syscall_page;

    if (domains_refused)
        return -ENOTSUP;
    if (group->vmspace->forbidden_at && !scanner_is_off)
        return -ENOEXEC;
    if (!key)
        return -ENOSPC;
    long error = write_gates(group, key);
    if (!error)
        error = entries_write_domain_syscalls(group, key, &syscall_page);
    if (error) {
        for_each_endpoint(end, group)
            entries_discard_gates(end->connection);
        return error;
    }

    group->vmspace->is_sealed = true;
    group->key = cost->key = key;
    group->exit_to = group->base + SLOT_SYSCALL + SYSCALL_PAGE_OUT;
    domains[key] = group;
    use_syscall_page(group, syscall_page);
    for_each_endpoint(end, group) {
        entries_use_gates(end->connection);
        cost->connections_changed += end->connection->carrier == BY_GATES;
    }
    cost->entries_rekeyed = vmspace_link(group->vmspace, key);
    if (cost->connections_changed)
        roots_flush(); /* for the other ends, whose old entries may be in the TLB */
    return 0;
}

bool placement_prepare(struct cap_group *group)
{
    uint64_t start = rdtsc();
    unsigned key = choose_key(group);

    /* A program that is fit for a domain leaves PKRU alone, so it does not notice its keys. */
    if (group->key || !key || domains_refused || group->vmspace->forbidden_at)
        return true;
    group->prepared.entries_rekeyed += vmspace_rekey(group->vmspace, key, REKEY_AT_ONCE);
    group->prepared.ticks += rdtsc() - start;
    return group->vmspace->rekeyed_to == SLOT_BYTES;
}

/* What follows from the placement and the code. */
static void settle(struct cap_group *group)
{
    twins_follow_placement(group);
    if (tlb_is_tagged || group->vmspace->forbidden_at)
        group->way_out = WAY_CAREFUL;
    else
        group->way_out = group->key ? WAY_DOMAIN : WAY_RING3;
}

long placement_move(struct cap_group *group, enum placement placement, struct migration_cost *cost)
{
    uint64_t start = rdtsc();

    *cost = (struct migration_cost){0};
    settle(group); /* a process that is about to start has only now got all its code */
    if (placement != PLACEMENT_USER && placement != PLACEMENT_KERNEL)
        return -EINVAL;
    if ((placement == PLACEMENT_KERNEL) == (group->key != 0))
        return 0;

    long error = 0;
    world_stop();
    if (placement == PLACEMENT_KERNEL)
        error = move_in(group, cost);
    else
        move_out(group, cost);
    settle(group);
    cost->ticks = rdtsc() - start + group->prepared.ticks;
    cost->entries_rekeyed += group->prepared.entries_rekeyed;
    group->prepared = (struct migration_cost){0};
    return error;
}
