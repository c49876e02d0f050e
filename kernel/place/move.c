#include <arch/entry.h>
#include <gate.h>
#include <ipc/carrier.h>
#include <place/move.h>
#include <place/shared.h>
#include <place/twins.h>
#include <sched/pause.h>

#define BREAKS_RING_0 ((1u << FORBIDDEN_KINDS) - 1 - (1u << FORBIDDEN_WRGSBASE))

static struct space *own_space(const struct cap_group *group, uint32_t number)
{
    return number ? NULL : &spaces[group->number];
}

static struct space *kernel_space(const struct cap_group *group __attribute__((unused)),
                                  uint32_t number)
{
    return number ? NULL : KERNEL_SPACE;
}

struct place_kind place_kinds[PLACEMENT_COUNT] = {
    [PLACEMENT_USER] = {"user", .ring = 3, .find_space = own_space},
    [PLACEMENT_KERNEL] = {"kernel", .ring = 0, .is_keyed = true, BREAKS_RING_0, kernel_space},
    [PLACEMENT_SHARED] = {"shared", .ring = 3, .is_keyed = true, BREAKS_RING_3_GATES,
                          shared_find_space, shared_leave},
};

bool scanner_is_off;

/* Its pages still carry its last key, so that one costs no walk. Gives 0 if none is free. */
static unsigned choose_key(const struct cap_group *group, const struct space *space)
{
    if (group->vmspace->key && !space->members[group->vmspace->key])
        return group->vmspace->key;
    for (unsigned key = 1; key < KEY_COUNT; key++)
        if (!space->members[key])
            return key;
    return 0;
}

static bool holds_none_of(const struct cap_group *group, uint32_t kinds)
{
    return scanner_is_off || !vmspace_first_found(group->vmspace, kinds, &(enum forbidden){0});
}

/* Finds the place that a placement would give the process now, and changes nothing. */
static long choose(const struct cap_group *group, uint32_t placement, struct place *place)
{
    if ((uint8_t)placement >= PLACEMENT_COUNT)
        return -EINVAL;
    const struct place_kind *kind = &place_kinds[(uint8_t)placement];
    if (kind->refused)
        return -ENOTSUP;
    if (!holds_none_of(group, kind->forbids))
        return -ENOEXEC;
    *place = (struct place){.kind = kind, .space = kind->find_space(group, placement >> 8)};
    place->has_view = view_roots && kind->ring == 3 && cap_group_is_alive(group) &&
                      holds_none_of(group, BREAKS_RING_3_GATES) &&
                      (kind->is_keyed || !group->vmspace->has_unclean_twin);
    if (!place->space)
        return -EINVAL;
    if ((space_member_at(place->space, group->base) ?: group) != group)
        return -EEXIST; /* a relative by fork, which has the same slot */
    if (place->space == group->place.space)
        place->key = group->place.key;
    else if (kind->is_keyed && !(place->key = choose_key(group, place->space)))
        return -ENOSPC;
    bool needs_root = kind->ring == 3 && !place->space->root;
    return needs_root && !account_allows(account_of(group), RESOURCE_FRAMES, 1) ? -ENOMEM : 0;
}

static bool write_syscall_page(const struct cap_group *group, const struct place *place)
{
    struct gate_domain domain = {
        .syscall_page = group->base + SLOT_SYSCALL,
        .own_word = group->base + SLOT_INFO,
        .index_word = FIXED_INDEX,
        .kernel_entry = (uintptr_t)domain_syscall_entry,
        .number = group->number,
        .pkru = gate_pkru(place->key),
    };

    return gate_write_syscalls(place->kind->ring == 0 ? &domain : NULL, group->syscall_page);
}

/* Works out what follows from the place and the code. */
static void settle(struct cap_group *group)
{
    struct place *place = &group->place;
    bool is_in_ring_0 = place->kind->ring == 0;

    twins_follow_place(group);
    place->way_out = is_in_ring_0 ? WAY_RING0 : WAY_RING3;
    if (tlb_is_tagged || view_roots || (place->key && !is_in_ring_0))
        place->way_out = WAY_CAREFUL;
    if (!place->key && group->vmspace->found_at[FORBIDDEN_WRPKRU])
        place->way_out = WAY_OWN_KEYS;
    place->pkru = place->key ? gate_pkru(place->key) : 0;
    place->exit_to =
        is_in_ring_0 ? group->base + SLOT_SYSCALL + SYSCALL_PAGE_OUT : place->space->cr3;
}

static void arrive(struct cap_group *group, const struct place *place)
{
    group->place = *place;
    group->vmspace->space = place->space;
    place->space->members[place->key] = group;
    place->space->has_view = place->has_view;
    place->space->cr3 = place->has_view ? view_window : physical_of(place->space->root);
    place->space->tag = place->has_view ? VIEWS_TAG : space_number(place->space);
    space_set_slot(place->space, group->base, group->vmspace->table);
    settle(group);
}

bool place_first(struct cap_group *group)
{
    struct place place = {.kind = &place_kinds[PLACEMENT_USER], .space = own_space(group, 0)};

    group->syscall_page =
        vmspace_new_page(group->vmspace, account_of(group), group->base + SLOT_SYSCALL, VM_EXECUTE);
    if (!group->syscall_page || !space_open(place.space, account_of(group)))
        return false;
    gate_write_keep_state(group->uses = cpu_offers, group->syscall_page);
    write_syscall_page(group, &place);
    arrive(group, &place);
    return true;
}

bool place_prepare(struct cap_group *group, uint32_t placement)
{
    uint64_t start = rdtsc();
    struct place to;

    if (choose(group, placement, &to) || !to.key || to.key == group->place.key ||
        group->vmspace->found_at[FORBIDDEN_WRPKRU])
        return true;
    /* Only in `user` can it run with two keys on its pages, and not notice. */
    if (group->place.key)
        place_move(group, PLACEMENT_USER, &(struct migration_cost){0});
    group->prepared.entries_rekeyed += vmspace_rekey(group->vmspace, to.key, REKEY_AT_ONCE);
    group->prepared.ticks += rdtsc() - start;
    return group->vmspace->rekeyed_to == SLOT_BYTES;
}

static void pause_affected(const struct cap_group *group, const struct place *to)
{
    pause_process(group);
    for_each_endpoint(end, group) {
        const struct place *other = &end->peer->group->place;
        enum carrier next =
            end->is_server ? carrier_between(other, to) : carrier_between(to, other);
        if (next != BY_KERNEL || end->connection->carrier != BY_KERNEL)
            pause_process(end->peer->group);
    }
}

long place_move(struct cap_group *group, uint32_t placement, struct migration_cost *cost)
{
    uint64_t start = rdtsc();
    const struct place from = group->place;
    struct place to;

    *cost = (struct migration_cost){0};
    settle(group); /* a process that is about to start has only now got all its code */
    long error = choose(group, placement, &to);
    if (error || (to.space == from.space && to.has_view == from.has_view))
        return error;
    pause_affected(group, &to);
    if (to.kind->ring == 3 && !to.space->root && !space_open(to.space, account_of(group)))
        return -ENOMEM;
    if (!write_syscall_page(group, &to)) {
        write_syscall_page(group, &from);
        return -EAGAIN;
    }

    *cost = group->prepared;
    group->prepared = (struct migration_cost){0};
    space_set_slot(from.space, group->base, NULL);
    from.space->members[from.key] = NULL; /* every CPU flushes before the key can be used again */
    if (to.key)
        cost->entries_rekeyed += vmspace_rekey(group->vmspace, to.key, SIZE_MAX);
    group->vmspace->is_sealed = true;
    arrive(group, &to);
    for_each_endpoint(end, group)
        cost->connections_changed += carrier_refresh(end->connection);
    if (from.kind->leave)
        from.kind->leave(from.space);
    space_catch_up();
    cost->key = to.key;
    cost->ticks += rdtsc() - start;
    return 0;
}
