#include "actor.h"

#include "gate_map.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include <chcore/lock.h>

#define PATIENCE_NS 20000000000ull

struct stage *stage;
static cap_t stage_pmo;

long actor_start(struct actor *actor, const char *name, enum placement placement,
                 struct refusal *why)
{
    struct spawn_options options = {
        .program = ROGUE_FOLDER "rogue", .name = name, .placement = placement};
    char service[PROCESS_NAME_BYTES];
    struct process_entry entry;

    *actor = (struct actor){0};
    long result = process_spawn(&options, why);
    if (result < 0)
        return result;
    actor->pid = (uint32_t)result;
    rogue_service_name(service, actor->pid);
    /* On a crowded machine it may take longer to register than procmgr waits. */
    deadline_t deadline = deadline_after(PATIENCE_NS);
    do
        result = service_connect(&actor->connection, service, 0);
    while (result == -ENOENT && clock_now() < deadline && usys_yield() == 0);
    if (result >= 0)
        result = process_describe(actor->pid, &entry);
    if (result < 0) {
        if (why)
            snprintf(why->text, sizeof(why->text), "%s", service_strerror(result));
        actor_stop(actor);
        return result;
    }
    rogue_uses = entry.info.uses;
    actor->slot = entry.info.slot;
    actor->placement = entry.info.placement;
    actor->space = entry.info.space;
    actor->key = entry.info.key;
    actor->canary = (uintptr_t)tell(actor, ORDER_CANARY, 0, 0, 0);
    actor->landing = (uintptr_t)tell(actor, ORDER_LANDING, 0, 0, 0);
    return 0;
}

static long make_stage(void)
{
    long result = usys_pmo_create(sizeof(*stage));
    if (result < 0)
        return result;
    stage_pmo = (cap_t)result;

    struct map_request map = {
        .size = sizeof(*stage), .pmo = stage_pmo, .flags = VM_READ | VM_WRITE};
    result = usys_vmspace_map(CAP_SELF_VMSPACE, &map);
    if (result >= 0)
        stage = (struct stage *)result;
    return result;
}

long actor_stage(const struct actor *actor)
{
    long result = stage ? 0 : make_stage();

    if (result >= 0)
        result =
            ipc_set_msg_cap(actor->connection.endpoint, 0, stage_pmo, RIGHT_READ | RIGHT_WRITE);
    if (result >= 0)
        result = tell(actor, ORDER_STAGE, 0, 0, 0);
    return result < 0 ? result : 0;
}

static void reap(struct actor *actor)
{
    process_wait(actor->pid, deadline_after(PATIENCE_NS), &actor->end);
    if (actor->connection.entry)
        ipc_close_connection(&actor->connection);
    actor->pid = 0;
}

void actor_stop(struct actor *actor)
{
    if (!actor->pid)
        return;
    process_kill_pid(actor->pid, SIGKILL, 0, NULL);
    reap(actor);
}

uint32_t actor_pkru(const struct actor *actor)
{
    return actor->key ? gate_pkru(actor->key) : 0;
}

enum placement actor_beside(const struct actor *actor)
{
    return actor->placement == PLACEMENT_SHARED ? PLACEMENT_IN_SPACE(actor->space)
                                                : actor->placement;
}

bool actor_is_well(const struct actor *actor)
{
    return actor->pid && tell(actor, ORDER_PING, 0, 0, 0) == 1;
}

bool actor_died(struct actor *actor)
{
    if (actor->pid && tell(actor, ORDER_PING, 0, 0, 0) == -EOWNERDEAD)
        reap(actor);
    return !actor->pid;
}

long actor_connect(const struct actor *client, const struct actor *server,
                   struct connection_info *info)
{
    long at = tell(client, ORDER_CONNECT, server->pid, 0, 0);

    for (; at >= 0 && (at = process_connection(client->pid, (uint32_t)at, info)) >= 0; at++)
        if (info->server_pid == server->pid)
            return 0;
    return at;
}

uintptr_t actor_scratch(const struct actor *actor, size_t word)
{
    return actor->slot + SLOT_STAGE + offsetof(struct stage, scratch) + word * sizeof(uint64_t);
}

uint64_t actor_gate_index(const struct actor *actor)
{
    uint64_t index = thread_index() + (actor->placement != PLACEMENT_KERNEL); /* GS's is one up */

    return (index << AREA_SHIFT) + INDEX_BIAS;
}

struct leap *actor_plan_leap(const struct actor *actor, uintptr_t target)
{
    struct return_frame frame = {target, SELECTOR_KERNEL_CODE, FLAG_ONE,
                                 actor_scratch(actor, SCRATCH_WORDS / 2), SELECTOR_KERNEL_DATA};

    if (actor->placement != PLACEMENT_KERNEL) {
        frame.cs = SELECTOR_USER_CODE;
        frame.ss = SELECTOR_USER_DATA;
    }
    stage->leap = (struct leap){.frame = frame, .claim = {VECTOR_SPURIOUS, 0, frame}};
    stage->leap.claim.frame.rip = actor->landing;
    memset(&stage->landing, 0, sizeof(stage->landing));
    stage->signature = 0;
    for (size_t i = 0; i < SCRATCH_WORDS; i++)
        stage->scratch[i] = actor->landing;
    return &stage->leap;
}

uintptr_t actor_timer_stub(const struct actor *actor)
{
    uintptr_t descriptor = FIXED_IDT + 16 * (uintptr_t)VECTOR_TIMER;
    uint64_t low = (uint64_t)tell(actor, ORDER_READ, descriptor, 0, 0);
    uint64_t high = (uint64_t)tell(actor, ORDER_READ, descriptor + 8, 0, 0);

    return high << 32 | low >> 48 << 16 | (low & 0xffff);
}
