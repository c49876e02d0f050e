#include "placer.h"

#include "authority.h"
#include "report.h"
#include "spaces.h"
#include "units.h"

static enum placement_mode mode = PLACEMENT_MANUAL;
static bool has_thread;
static struct event mode_changed;

struct movables {
    size_t count;
    struct process *processes[MAX_PROCESSES];
    struct standing *standings[MAX_PROCESSES];
};

static bool is_server(const struct process *process)
{
    return !process->ended && process->service[0] && process->pid != PROCMGR_PID;
}

static void list_movables(struct movables *list)
{
    list->count = 0;
    for_each_process(process) {
        if (!is_movable(process) || process->unclean[PLACEMENT_KERNEL] ||
            list->count == MAX_PROCESSES)
            continue;
        list->processes[list->count] = process;
        list->standings[list->count++] = &process->standing;
    }
}

bool placement_is_valid(uint32_t placement)
{
    return placement < PLACEMENT_COUNT ||
           ((uint8_t)placement == PLACEMENT_SHARED && placement >> 8 >= FIRST_SHARED_SPACE &&
            placement >> 8 < MAX_SPACES);
}

void placer_arrived(struct process *process)
{
    struct process_info info = {0};

    usys_cap_group_info(process->group, &info);
    process->placement = info.placement;
    process->space = info.space;
    if (process->placement != PLACEMENT_USER)
        authority_enter_domain(process);
}

long placer_move(struct process *process, uint32_t placement, struct migration_cost *cost)
{
    bool to_kernel = placement == PLACEMENT_KERNEL;
    bool joins = placement == PLACEMENT_SHARED && process->placement != placement;
    uint32_t space = joins ? spaces_choose(process) : 0;
    long result = usys_cap_group_migrate(process->group, placement | space << 8, cost);

    if (result < 0 && space)
        result = usys_cap_group_migrate(process->group, placement, cost);
    if (result < 0)
        return result;

    enum placement placement_before = process->placement;
    uint32_t space_before = process->space;
    placer_arrived(process);
    if (process->unit)
        unit_follow(process->unit, process);
    if (process->standing.in_kernel != to_kernel)
        standing_moved(&process->standing, to_kernel, clock_now());

    bool has_moved = process->placement != placement_before ||
                     (process->placement == PLACEMENT_SHARED && process->space != space_before);
    process->migrations += has_moved;
    return has_moved;
}

bool placer_free_key(void)
{
    struct movables list;

    if (mode != PLACEMENT_AUTO)
        return false;
    list_movables(&list);
    size_t coldest = ranking_coldest(list.standings, list.count);
    return coldest != RANKING_NOBODY &&
           placer_move(list.processes[coldest], PLACEMENT_USER, NULL) >= 0;
}

static void sample_servers(void)
{
    struct process_info info = {0};

    for_each_process(process) {
        if (!is_server(process) || usys_cap_group_info(process->group, &info) < 0)
            continue;
        standing_sample(&process->standing, info.calls_served, clock_now());
        for (size_t i = 0; i < PLACEMENT_COUNT; i++)
            process->unclean[i] = info.forbidden[i].at || (process->is_rewritten && process->admin);
    }
}

static bool make_exchange(const struct movables *list)
{
    struct system_info system = {0};
    struct exchange exchange;

    usys_system_info(&system);
    if (!ranking_choose(list->standings, list->count, system.free_keys > 0, clock_now(), &exchange))
        return false;
    if (exchange.out != RANKING_NOBODY &&
        placer_move(list->processes[exchange.out], PLACEMENT_USER, NULL) < 0)
        return false;

    struct process *chosen = list->processes[exchange.in];
    if (placer_move(chosen, PLACEMENT_KERNEL, NULL) < 0)
        standing_moved(&chosen->standing, false, clock_now()); /* held, so the next gets its turn */
    return true;
}

static void move_to_space(struct process *process, uint32_t space)
{
    placer_move(process, PLACEMENT_IN_SPACE(space), NULL);
}

static void place_for_ever(uintptr_t unused __unused)
{
    struct movables list;

    lock_acquire(&table_lock);
    for (;;) {
        while (mode != PLACEMENT_AUTO)
            event_wait(&mode_changed, &table_lock, DEADLINE_NEVER);
        deadline_t next = deadline_after(RANKING_PERIOD_NS);
        sample_servers();
        list_movables(&list);
        for (int i = 0; i < MAX_DOMAINS && make_exchange(&list); i++)
            continue;
        spaces_regroup(move_to_space);
        lock_release(&table_lock);
        usys_sleep(next);
        lock_acquire(&table_lock);
    }
}

static long begin_placing(struct refusal *why)
{
    struct system_info system = {0};

    if (usys_system_info(&system) == 0 && system.domains_refused[0] && system.shared_refused[0])
        return refuse(why, -ENOTSUP, "this machine has no domains: %s", system.shared_refused);
    if (!has_thread) {
        long result = usys_thread_create((uintptr_t)place_for_ever, 0);
        if (result < 0)
            return refuse(why, result, "procmgr cannot start a thread");
        has_thread = true;
    }
    /* What was counted while nobody looked says nothing about now. */
    for_each_process(process)
        process->standing.sampled_at = process->standing.rate = 0;
    return 0;
}

static long set_mode(uint32_t wanted, badge_t badge, struct refusal *why)
{
    if (wanted == PLACEMENT_MODE_UNCHANGED)
        return mode;
    if (wanted != PLACEMENT_MANUAL && wanted != PLACEMENT_AUTO)
        return refuse(why, -EINVAL, "no such mode");
    if (!table_caller_is_admin(badge))
        return refuse(why, -EPERM, NOT_ADMIN);
    long result = wanted == PLACEMENT_AUTO && mode != wanted ? begin_placing(why) : 0;
    if (result < 0)
        return result;
    mode = wanted;
    event_signal(&mode_changed);
    return mode;
}

long procmgr_serve_placement(struct ipc_request *call, const struct procmgr_mode *request,
                             struct procmgr_verdict *verdict)
{
    lock_acquire(&table_lock);
    verdict->result = set_mode(request->mode, call->badge, &verdict->why);
    lock_release(&table_lock);
    return 0;
}
