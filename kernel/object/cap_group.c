#include <mm/heap.h>
#include <object/area.h>
#include <object/cap_group.h>

struct cap_group *cap_groups[MAX_PROCESSES + 1];

_Static_assert((sizeof(struct cap_group) - 1) / (PAGE_BYTES << (PROCESS_ORDER - 1)) == 1, "");

static void destroy(void *object)
{
    struct cap_group *group = object;

    for (uint32_t index = 0; index < MAX_THREADS; index++)
        area_release_record(group, index);
    list_remove(&group->in_remains);
    object_put(group->vmspace);
    heap_free(group);
}

const struct object_type cap_group_type = {.destroy = destroy};

struct cap_group *space_member_at(const struct space *space, uintptr_t address)
{
    for (unsigned key = 0; key < KEY_COUNT; key++)
        if (space->members[key] && address - space->members[key]->base < SLOT_BYTES)
            return space->members[key];
    return NULL;
}
