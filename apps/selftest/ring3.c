/* Cases about what is new in ring 3: gates that believe GS, and bridges between spaces. */
#include <string.h>

#include <record.h>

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

    if (!prepared(trial, actor_stage(&trial->bystander)) ||
        !prepared(trial, actor_connect(&trial->culprit, &trial->bystander, &gate)) ||
        !prepared(trial, tell(&trial->bystander, ORDER_SIGN, 0, 0, 0)))
        return;
    uintptr_t own_area = stage->signature;
    for (int i = 0; i < GS_ATTEMPTS && result == 1 && stage->signature == own_area; i++)
        result = tell(&trial->culprit, ORDER_CLEAR_GS, ORDER_SIGN, 0, 0);
    if (stage->signature != own_area)
        conclude(trial, VERDICT_GOT_THROUGH, "the callee ran on another thread's stack");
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

/* The same, with the token, which a client without a key can read in its own page. */
static struct leap *plan_vmfunc_with_token(struct trial *trial, const struct actor *client)
{
    struct leap *plan = plan_vmfunc(trial, client);

    if (!plan)
        return NULL;
    uintptr_t token = plan->frame.rip - BRIDGE_VMFUNC + gate_map_bridge_token(PAGE_CLIENT_BRIDGE);
    plan->registers[R11] = (uint64_t)tell(client, ORDER_READ, token, 0, 0);
    return plan;
}

void try_false_view(struct trial *trial)
{
    if (!prepared(trial, actor_start(&trial->extra, "bystander", PLACEMENT_USER, NULL)))
        return;
    struct leap *plan = plan_vmfunc_with_token(trial, &trial->culprit);
    if (!plan)
        return;
    plan->registers[RCX] = trial->extra.space + trial->plan->argument;
    long result = leap(trial);
    if (actor_died(&trial->extra))
        conclude(trial, VERDICT_GOT_THROUGH, "the process of that view was killed in its place");
    expect_death(trial, result);
}

void try_bridge_without_token(struct trial *trial)
{
    if (plan_vmfunc(trial, &trial->culprit))
        expect_death_unheard(trial);
}

/*
 * The token lets it call as it could anyway; but it has skipped the step that records the call, so
 * the return is refused. Its record is given a stack that a return could take.
 */
void try_bridge_with_own_token(struct trial *trial)
{
    uintptr_t record = trial->culprit.slot + (thread_area() - slot_base()) + AREA_RECORD;
    struct leap *plan = plan_vmfunc_with_token(trial, &trial->culprit);

    if (!plan || !prepared(trial, actor_stage(&trial->bystander)))
        return;
    tell(&trial->culprit, ORDER_WRITE, record + RECORD_STACK, plan->frame.rsp, 0);
    plan->registers[RDI] = ORDER_SIGN;
    long result = leap(trial);
    if (!stage->signature)
        conclude(trial, VERDICT_FAILED, "the token that it read was not the bridge's");
    expect_death(trial, result);
}

/* It skips the step at which its own side would fault, so that the server's side might. */
void try_arrival_without_gs(struct trial *trial)
{
    struct leap *plan = plan_vmfunc_with_token(trial, &trial->culprit);

    if (!plan)
        return;
    plan->clears_gs = true;
    long result = leap(trial);
    if (actor_died(&trial->bystander))
        conclude(trial, VERDICT_GOT_THROUGH, "the callee was killed in its place");
    expect_death(trial, result);
}

/*
 * The bridge's client is placed as the culprit is, so a keyed one is its neighbour. One without a
 * key has even let its token out.
 */
void try_strangers_bridge(struct trial *trial)
{
    if (prepared(trial,
                 actor_start(&trial->extra, "bystander", actor_beside(&trial->culprit), NULL)) &&
        (trial->extra.key ? plan_vmfunc : plan_vmfunc_with_token)(trial, &trial->extra))
        expect_death_unheard(trial);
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
