#include <ipc/bridge.h>
#include <trap/who.h>

struct cap_group *member_with_pkru(const struct space *space, uint32_t pkru)
{
    unsigned key = (unsigned)__builtin_ctzl((~pkru & 0x55555555u) | 1ul << 32) / 2 % KEY_COUNT;

    return space->members[0] ?: pkru == gate_pkru(key) ? space->members[key] : NULL;
}

struct sighting who_runs(struct space *space, const struct iret_frame *frame, uint32_t pkru)
{
    const struct cap_group *owner = space_member_at(space, frame->rip);
    struct sighting seen = {.group = member_with_pkru(space, pkru)};

    if (owner)
        seen.code = carrier_locate(owner, frame->rip, &seen.start);
    else if (space == KERNEL_SPACE)
        seen.code = frame->rip >= DIRECT_MAP ? CODE_KERNEL : CODE_PLAIN;
    else
        seen.code = bridge_locate(space, frame->rip);
    return seen;
}
