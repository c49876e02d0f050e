#include "exec.h"

#include <string.h>

#include "authority.h"
#include "placer.h"

/* It keeps its placement if it can. The predecessor still holds a key, so none may be free. */
static long start(const struct loaded *loaded, const struct process_info *old)
{
    uint32_t choices[] = {old->placement == PLACEMENT_SHARED ? PLACEMENT_IN_SPACE(old->space)
                                                             : old->placement,
                          old->placement, PLACEMENT_USER};
    long result = -1;

    for (size_t i = 0; i < sizeof(choices) / sizeof(*choices) && result < 0; i++)
        result =
            usys_cap_group_start(loaded->group, loaded->entry, loaded->start_block, choices[i]);
    return result;
}

long exec_replace(struct process *process, const struct loaded *loaded)
{
    struct process_info old = {0};
    cap_t predecessor = process->group;

    if (process->predecessor)
        return -EAGAIN;
    usys_cap_group_info(predecessor, &old);
    long result = usys_cap_group_succeed(loaded->group);
    if (result < 0)
        return result;
    process->group = loaded->group;
    authority_set(process, process->admin, process->has_console);
    result = start(loaded, &old);
    if (result < 0) {
        process->group = predecessor;
        return result;
    }

    /* Later changes of authority reach only the successor. */
    usys_cap_group_permit(predecessor, RIGHT_CALL);
    process->predecessor = predecessor;
    process->is_rewritten = loaded->is_rewritten;
    placer_arrived(process);
    process->pinned &= process->placement == old.placement;
    process->standing.in_kernel = process->placement == PLACEMENT_KERNEL;
    memset(process->unclean, 0, sizeof(process->unclean));
    process->has_inherited = process->is_copy = process->catches_break = false;
    process->service[0] = process->clients[0] = '\0';
    program_free(&process->program);
    return 0;
}

void exec_collect(struct process *process, bool force)
{
    struct process_info info = {0};

    if (!process->predecessor)
        return;
    if (force)
        usys_cap_group_kill(process->predecessor, 0);
    if (usys_cap_group_info(process->predecessor, &info) < 0 || info.state != PROCESS_DEAD)
        return;
    usys_cap_close(process->predecessor);
    process->predecessor = 0;
    table_changed();
}
