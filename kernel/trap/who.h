/* Who was running when a trap came, and in what kind of code. */
#pragma once

#include <ipc/carrier.h>

struct sighting {
    struct cap_group
        *group; /* NULL if nobody has that PKRU; in a gate it may be a jumper's choice */
    enum code_kind code;
    uintptr_t start; /* of a CODE_STUB */
};

/* An address names a process only together with a space, and in a keyed one only PKRU is proof. */
struct sighting who_runs(struct space *space, const struct iret_frame *frame, uint32_t pkru);

/* The part of that which needs no address. A process alone in its space may have any PKRU. */
static ALWAYS_INLINE struct cap_group *member_with_pkru(const struct space *space, uint32_t pkru)
{
    struct cap_group *keyed = space->members[__builtin_ctz((~pkru & 0x55555555) | 1u << 31) / 2];

    return space->members[0] ?: keyed && keyed->place.pkru == pkru ? keyed : NULL;
}

/* The space that ring 3 was running in when it entered the kernel. */
static inline struct space *space_left(void)
{
    return this_entry->is_in_view ? this_entry->space : this_cpu->thread->group->place.space;
}
