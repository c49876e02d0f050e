#include "spawn.h"

#include <string.h>

#include <chcore/start.h>

#include "authority.h"
#include "exec.h"
#include "groups.h"
#include "placer.h"
#include "reaper.h"
#include "report.h"
#include "rewriting.h"
#include "units.h"

/* Ended children keep their records until they are waited for; one parent must not take them all.
 */
#define MAX_CHILDREN 256

static void choose_name(char name[PROCESS_NAME_BYTES], const struct spawn_order *order)
{
    const char *slash = strrchr(order->path, '/');
    const char *file_name = slash ? slash + 1 : order->path;

    strlcpy(name, order->name && *order->name ? order->name : file_name, PROCESS_NAME_BYTES);
    for (char *c = name; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
}

static long check_parent(const struct process *parent, const struct spawn_order *order,
                         struct refusal *why)
{
    unsigned children = 0;

    if (!parent)
        return refuse(why, -ESRCH, "the parent has ended");
    if (order->placement != PLACEMENT_USER && !parent->admin)
        return refuse(why, -EPERM, NOT_ADMIN);
    if (order->process_group && !group_is_in_session(order->process_group, parent->session))
        return refuse(why, -EPERM, "this session has no such process group");
    for_each_process(process)
        children += process->parent == parent->pid && !process->detached;
    if (children >= MAX_CHILDREN)
        return refuse(why, -EAGAIN, "%d children have not been waited for", MAX_CHILDREN);
    return 0;
}

static long start_placed(const struct loaded *loaded, uint32_t placement)
{
    return usys_cap_group_start(loaded->group, loaded->entry, loaded->start_block, placement);
}

static long start_group(const struct loaded *loaded, const struct spawn_order *order)
{
    long result;

    /* A server that is restarted goes back among those that it talked with, if there is room. */
    if (order->placement == PLACEMENT_SHARED && order->unit && order->unit->space &&
        start_placed(loaded, PLACEMENT_IN_SPACE(order->unit->space)) == 0)
        return 0;
    do
        result = start_placed(loaded, order->placement);
    while (result == -ENOSPC && order->placement == PLACEMENT_KERNEL && placer_free_key());
    return result;
}

/* Under the lock, so that the child's first call, and its death, find its record. */
static long start(const struct spawn_order *order, struct program program,
                  const struct load_order *load, const struct loaded *loaded, struct refusal *why)
{
    const struct process *parent = table_find_live(order->parent);
    long result = check_parent(parent, order, why);
    if (result < 0)
        return result;
    struct process *process = job_may_grow(load->job) ? table_add(loaded->pid) : NULL;
    if (!process)
        return refuse(why, -EAGAIN, "the table of processes is full");

    /* The kernel must know its rights before its first instruction, so this cannot wait. */
    process->group = loaded->group;
    signals_bequeath(process, parent, &order->signals);
    if (order->unit)
        authority_set(process, order->unit->entry->admin, order->unit->entry->admin);
    else
        authority_set(process, parent->admin, parent->has_console && !order->in_background);
    result = start_group(loaded, order);
    if (result < 0) {
        table_remove(process);
        return refuse_placement(why, result, order->placement, loaded->group, program.file,
                                &loaded->obstacle);
    }
    process->parent = parent->pid;
    groups_join(process, parent);
    if (order->sets_group)
        process->process_group = order->process_group ? order->process_group : process->pid;
    timers_bequeath(process, parent);
    process->pinned = order->placement != PLACEMENT_USER;
    process->standing.in_kernel = order->placement == PLACEMENT_KERNEL;
    process->started = clock_now();
    process->program = program;
    process->obstacle = loaded->obstacle;
    process->is_rewritten = loaded->is_rewritten;
    process->job = (struct job){load->job.leader ? load->job.leader : process->pid, load->job.rank};
    strlcpy(process->name, load->name, sizeof(process->name));
    if (order->placement != PLACEMENT_USER)
        placer_arrived(process);
    if (order->unit)
        unit_started(order->unit, process);
    else if (parent->admin)
        units_adopt(process);
    program_settle(&process->program);
    return process->pid;
}

static long replace(const struct spawn_order *order, struct program program,
                    const struct load_order *load, const struct loaded *loaded, struct refusal *why)
{
    struct process *process = table_find_live(order->parent);
    long result = process ? exec_replace(process, loaded) : -ESRCH;

    if (!process || result < 0)
        return refuse_plainly(why, result);
    signals_replace(process, &order->signals);
    process->program = program;
    process->obstacle = loaded->obstacle;
    strlcpy(process->name, load->name, sizeof(process->name));
    program_settle(&process->program);
    return process->pid;
}

/* The shell, a driver or a configured admin, even if it is run by hand. */
static bool is_trusted(const struct spawn_order *order, struct span file)
{
    bool trusted = order->parent == PROCMGR_PID && !order->unit;

    lock_acquire(&table_lock);
    for (struct unit *unit = unit_after(NULL); unit; unit = unit_after(unit))
        if (order->unit ? unit == order->unit : unit->file.bytes == file.bytes)
            trusted |= unit->entry->admin || unit->entry->pci_vendor;
    lock_release(&table_lock);
    return trusted;
}

/* Takes over `program`, whatever the result. */
static long spawn(const struct spawn_order *order, struct program program, struct refusal *why)
{
    char name[PROCESS_NAME_BYTES];
    struct load_order load = {.file = program.file,
                              .name = name,
                              .start_block = order->start_block,
                              .start_block_size = order->start_block_size,
                              .on_death = reaper_notification(),
                              .client = order->client,
                              .job = job_choose(order, !program.copy)};
    struct loaded loaded;

    choose_name(name, order);
    long result = load_rewriting(&load, is_trusted(order, program.file), &loaded, why);
    if (result >= 0) {
        lock_acquire(&table_lock);
        result = (order->replaces_parent ? replace : start)(order, program, &load, &loaded, why);
        lock_release(&table_lock);
        if (result < 0)
            loader_discard(&loaded);
    }
    if (result < 0)
        program_free(&program);
    return result;
}

static long spawn_from_boot_image(const struct spawn_order *order, struct refusal *why)
{
    struct program program;
    long result = program_find(&program, order->path, why);

    return result < 0 ? result : spawn(order, program, why);
}

long spawn_own(struct spawn_order order, char *const argv[], struct refusal *why)
{
    struct start_descriptor descriptors[STANDARD_DESCRIPTORS];
    char *const no_environment[] = {NULL};
    union {
        struct start_block block;
        char bytes[PAGE_BYTES];
    } start;

    /* The console's input belongs to the shell. */
    memcpy(descriptors, console_descriptors, sizeof(descriptors));
    if (order.unit)
        descriptors[0].description = (struct fd_description){.kind = FD_KIND_NULL};

    long size = start_block_build(&start.block, sizeof(start), "/", argv, no_environment,
                                  descriptors, STANDARD_DESCRIPTORS);
    if (size < 0)
        return refuse_plainly(why, size);
    order.start_block = &start;
    order.start_block_size = (size_t)size;
    return spawn_from_boot_image(&order, why);
}

/* Gives whether the request is well formed. `order` then points into `path` and the request. */
static bool take_order(struct spawn_order *order, char path[PROCMGR_PATH_BYTES],
                       const struct ipc_request *call, const struct procmgr_spawn *request)
{
    if (call->in_length < PROCMGR_PATH_BYTES + sizeof(struct start_block) ||
        call->in_length > PROCMGR_PATH_BYTES + START_BLOCK_MAX)
        return false;
    memcpy(path, call->payload, PROCMGR_PATH_BYTES);
    *order = (struct spawn_order){
        .path = path,
        .name = request->name,
        .placement = request->placement,
        .in_background = request->in_background != 0,
        .replaces_parent = request->replaces_caller != 0,
        .sets_group = request->sets_group != 0,
        .process_group = request->process_group,
        .signals = request->signals,
        .parent = badge_pid(call->badge),
        .client = call->badge,
        .start_block = (const char *)call->payload + PROCMGR_PATH_BYTES,
        .start_block_size = call->in_length - PROCMGR_PATH_BYTES,
    };
    return memchr(path, '\0', PROCMGR_PATH_BYTES) && IS_TERMINATED(request->name) &&
           placement_is_valid(request->placement);
}

long procmgr_serve_spawn(struct ipc_request *call, const struct procmgr_spawn *request,
                         struct procmgr_verdict *verdict)
{
    char path[PROCMGR_PATH_BYTES];
    struct spawn_order order;

    if (!take_order(&order, path, call, request))
        return -EINVAL;
    verdict->result = spawn_from_boot_image(&order, &verdict->why);
    return 0;
}

long procmgr_serve_spawn_file(struct ipc_request *call, const struct procmgr_spawn_file *request,
                              struct procmgr_verdict *verdict)
{
    char path[PROCMGR_PATH_BYTES];
    struct spawn_order order;
    struct program program;

    if (!take_order(&order, path, call, &request->spawn))
        return -EINVAL;
    cap_t pmo = ipc_get_msg_cap(badge_endpoint(call->badge), 0);
    if (pmo < 0)
        return -EINVAL;
    long result = program_copy(&program, call->badge, pmo, request->size, &verdict->why);
    usys_cap_close(pmo);
    verdict->result = result < 0 ? result : spawn(&order, program, &verdict->why);
    if (result >= 0)
        usys_ipc_charge_memory(badge_endpoint(call->badge), -(long)request->size);
    return 0;
}

/* A file that was copied for the parent stays the parent's, so the child's backtraces lack names.
 */
static long start_copy(const struct spawn_order *order, const struct load_order *load,
                       struct loaded *loaded)
{
    const struct process *parent = table_find_live(order->parent);
    struct refusal why;

    if (!parent)
        return -ESRCH;
    loaded->is_rewritten = parent->is_rewritten;
    loaded->obstacle = parent->obstacle;
    long pid = start(order, parent->program.copy ? (struct program){0} : parent->program, load,
                     loaded, &why);
    struct process *child = pid < 0 ? NULL : table_find((uint32_t)pid);
    if (child) {
        child->is_copy = true;
        child->catches_break = parent->catches_break;
        child->signals = (struct process_signals){.wishes = parent->signals.wishes,
                                                  .first_mask = parent->signals.first_mask};
    }
    return pid;
}

long procmgr_serve_fork(struct ipc_request *call, const struct ipc_none *request __unused,
                        struct ipc_none *reply __unused)
{
    char name[PROCESS_NAME_BYTES] = "";
    struct spawn_order order = {.parent = badge_pid(call->badge), .client = call->badge};
    struct load_order load = {.name = name, .on_death = reaper_notification()};
    struct loaded loaded = {0};

    lock_acquire(&table_lock);
    const struct process *parent = table_caller(call->badge);
    if (parent) {
        strlcpy(name, parent->name, sizeof(name));
        load.job = parent->job;
    }
    lock_release(&table_lock);

    long result = loader_fork(&load, &loaded);
    if (result < 0)
        return result == -ENOMEM || result == -ENOTSUP ? result : -EAGAIN;
    lock_acquire(&table_lock);
    result = start_copy(&order, &load, &loaded);
    lock_release(&table_lock);
    if (result < 0)
        loader_discard(&loaded);
    return result;
}
