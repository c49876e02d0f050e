#include <place/shared.h>

void shared_start(void)
{
    const char *problem = cpu_why_no_domains();

    if (!problem && !(cpu_offers & USES_FS))
        problem = "this CPU has no FSGSBASE, by which a gate in ring 3 finds its thread";
    place_kinds[PLACEMENT_SHARED].refused = problem;
}

struct space *shared_find_space(const struct cap_group *group, uint32_t number)
{
    struct space *found = NULL;

    if (number)
        return number >= FIRST_SHARED_SPACE && number < MAX_SPACES ? &spaces[number] : NULL;
    if (placement_of(&group->place) == PLACEMENT_SHARED)
        return group->place.space;
    /* One that is open comes before one that is not, and there are as many as processes. */
    for (struct space *space = &spaces[MAX_SPACES - 1]; space >= &spaces[FIRST_SHARED_SPACE];
         space--)
        if (space->root ? space_free_keys(space) && !space_member_at(space, group->base)
                        : !found || !found->root)
            found = space;
    return found;
}

void shared_leave(struct space *space)
{
    unsigned key = 1;

    while (key < KEY_COUNT && !space->members[key])
        key++;
    if (key == KEY_COUNT)
        space_close(space);
    else if (!view_roots)
        frame_recharge(space->root, account_of(space->members[key]));
}
