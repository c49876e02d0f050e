#include "spaces.h"

#include "affinity.h"

#define HOLD_NS (2 * NS_PER_SECOND)

/* These are too large for a stack, and are under the lock. */
static struct neighbourhood all;
static struct process *processes[MAX_PROCESSES];

bool is_movable(const struct process *process)
{
    return !process->ended && process->service[0] && process->pid != PROCMGR_PID &&
           !process->pinned;
}

static size_t position_of(uint32_t pid)
{
    size_t at = 0;

    while (at < all.count && processes[at]->pid != pid)
        at++;
    return at;
}

static void add_ties(size_t client)
{
    struct connection_info info = {0};

    for (long number = 0;
         all.tie_count < AFFINITY_MOST_TIES &&
         (number = usys_cap_group_connection(processes[client]->group, number, &info)) >= 0;
         number++) {
        size_t server = position_of(info.server_pid);
        if (server < all.count)
            all.ties[all.tie_count++] = (struct tie){{(uint16_t)client, (uint16_t)server},
                                                     info.gate_calls + info.kernel_calls};
    }
}

/* Takes in those placed `shared`, and `newcomer`; or without one, all that might follow. */
static void look_around(const struct process *newcomer)
{
    all.count = all.tie_count = 0;
    for_each_process(process) {
        bool is_shared = !process->ended && process->placement == PLACEMENT_SHARED;
        bool may_move = is_movable(process) && !process->unclean[PLACEMENT_SHARED] &&
                        process->placement != PLACEMENT_KERNEL;

        if (all.count == MAX_PROCESSES ||
            !(is_shared || (newcomer ? process == newcomer : may_move)))
            continue;
        processes[all.count] = process;
        all.neighbours[all.count++] = (struct neighbour){
            is_shared ? process->space : AFFINITY_NOWHERE, may_move, process->standing.calls};
    }
    for (size_t i = 0; all.count > 1 && i < all.count; i++)
        add_ties(i);
}

uint32_t spaces_choose(const struct process *process)
{
    look_around(process);
    return affinity_best_space(&all, position_of(process->pid));
}

void spaces_regroup(void (*move)(struct process *process, uint32_t space))
{
    look_around(NULL);
    for (size_t i = 0; i < all.count; i++) {
        struct process *process = processes[i];

        if (!all.neighbours[i].is_movable || !ranking_is_called(&process->standing) ||
            clock_now() < process->regroups_from)
            continue;
        uint32_t space = affinity_better_space(&all, i);
        if (space == AFFINITY_NOWHERE)
            continue;
        move(process, space);
        process->regroups_from = deadline_after(HOLD_NS);
        if (process->placement == PLACEMENT_SHARED)
            all.neighbours[i].space = process->space;
    }
}
