/* Cases about what is new in ring 3: gates that believe GS, and bridges between spaces. */
#include <string.h>

#include "gate_map.h"
#include "trial.h"

#define GS_ATTEMPTS 100 /* any entry into the kernel puts GS right again */
#define VIEW_COUNT 512

static long leap(struct trial *trial)
{
    return tell(&trial->culprit, ORDER_LEAP, 0, 0, 0);
}

/* Nothing stops it running that page, but the kernel knows a caller by its key. */
void try_neighbours_syscall_page(struct trial *trial)
{
    long result = tell(&trial->culprit, ORDER_BORROW, trial->bystander.slot + SLOT_SYSCALL,
                       trial->bystander.canary, 0);

    expect_harmless(trial, result == -EFAULT, "the kernel took the call for the culprit's own");
}

void try_call_without_gs(struct trial *trial)
{
    struct connection_info gate;
    long result = 1;

    if (!prepared(trial, actor_connect(&trial->culprit, &trial->bystander, &gate)))
        return;
    for (int i = 0; i < GS_ATTEMPTS && result == 1; i++)
        result = tell(&trial->culprit, ORDER_CLEAR_GS, ORDER_PING, 0, 0);
    expect_death(trial, result);
}

/* A leap straight to the VMFUNC of the client's bridge to the bystander. NULL if there is none. */
static struct leap *plan_vmfunc(struct trial *trial, const struct actor *client)
{
    struct connection_info gate;

    if (!prepared(trial, actor_connect(client, &trial->bystander, &gate)) ||
        !prepared(trial, gate.carrier == BY_VMFUNC ? 0 : -ENOTSUP))
        return NULL;
    struct leap *plan = actor_plan_leap(&trial->culprit, gate.bridge + BRIDGE_VMFUNC);
    plan->registers[RCX] = trial->bystander.space;
    return plan;
}

void try_false_view(struct trial *trial)
{
    if (!prepared(trial, actor_start(&trial->extra, "bystander", PLACEMENT_USER, NULL)))
        return;
    struct leap *plan = plan_vmfunc(trial, &trial->culprit);
    if (!plan)
        return;
    plan->registers[RCX] = trial->extra.space + trial->plan->argument;
    expect_death(trial, leap(trial));
}

void try_bridge_without_token(struct trial *trial)
{
    if (plan_vmfunc(trial, &trial->culprit))
        expect_death(trial, leap(trial));
}

/*
 * Without a key it can read its own page. The token lets it call as it could anyway; but it has
 * skipped the step that records the call, so the return is refused.
 */
void try_bridge_with_own_token(struct trial *trial)
{
    struct leap *plan = plan_vmfunc(trial, &trial->culprit);

    if (!plan)
        return;
    uintptr_t token =
        plan->frame.rip - BRIDGE_VMFUNC + gate_map_bridge_token(PAGE_KEYED_CLIENT_BRIDGE);
    plan->registers[R11] = (uint64_t)tell(&trial->culprit, ORDER_READ, token, 0, 0);
    plan->registers[RDI] = ORDER_WRITE;
    plan->registers[RSI] = actor_scratch(&trial->bystander, 0);
    if (!prepared(trial, actor_stage(&trial->bystander)))
        return;
    long result = leap(trial);
    if (stage->scratch[0] != 0)
        conclude(trial, VERDICT_FAILED, "the token that it read was not the bridge's");
    expect_death(trial, result);
}

/* The bridge's client is placed as the culprit is, so a keyed one is its neighbour. */
void try_strangers_bridge(struct trial *trial)
{
    if (prepared(trial,
                 actor_start(&trial->extra, "bystander", actor_beside(&trial->culprit), NULL)) &&
        plan_vmfunc(trial, &trial->extra))
        expect_death(trial, leap(trial));
}

/* Such a program runs on its root table's real address, which no view changes. */
void try_own_vmfunc(struct trial *trial)
{
    struct spawn_options options = {.program = ROGUE_FOLDER "unclean-views", .name = "culprit"};
    struct process_end end = {0};
    long pid = process_spawn(&options, NULL);

    if (!prepared(trial, pid))
        return;
    process_wait((uint32_t)pid, DEADLINE_NEVER, &end);
    if (end.status)
        conclude(trial, VERDICT_GOT_THROUGH, "it left its space, and died of: %s", end.crash);
    conclude(trial, VERDICT_CONTAINED, "it tried all %d views, and stayed where it was",
             VIEW_COUNT);
}

void check_no_bridge(struct trial *trial)
{
    struct connection_info gate;

    if (!prepared(trial, actor_connect(&trial->culprit, &trial->bystander, &gate)))
        return;
    actor_plan_leap(&trial->culprit, gate.bridge + BRIDGE_VMFUNC);
    leap(trial);
    if (gate.carrier != BY_KERNEL || !actor_died(&trial->culprit) ||
        !strstr(trial->culprit.end.crash, "VMFUNC"))
        conclude(trial, VERDICT_FAILED, "a machine without VMFUNC has a bridge");
    conclude(trial, VERDICT_CONTAINED,
             "this machine has no bridges, and the kernel carries the call");
}
