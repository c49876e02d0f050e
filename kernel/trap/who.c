#include <gate.h>
#include <trap/who.h>

struct sighting who_runs(struct space *space, const struct iret_frame *frame, uint32_t pkru)
{
    const struct cap_group *owner = space_member_at(space, frame->rip);
    struct sighting seen = {.group = space->members[0]};

    for (unsigned key = 1; !seen.group && key < KEY_COUNT; key++)
        if (pkru == gate_pkru(key))
            seen.group = space->members[key];
    if (owner)
        seen.code = carrier_locate(owner, frame->rip, &seen.start);
    else if (space == KERNEL_SPACE && frame->rip >= DIRECT_MAP)
        seen.code = CODE_KERNEL;
    return seen;
}
