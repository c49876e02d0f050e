#include <ipc/bridge.h>
#include <trap/who.h>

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
