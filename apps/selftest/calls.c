/* Cases about gates, and about what one end of a call can do to the other. */
#include "gate_map.h"
#include "trial.h"

#define WORK_NS 20000000 /* several time slices */
#define LONGEST_DELAY 250

static long leap(struct trial *trial)
{
    return tell(&trial->culprit, ORDER_LEAP, 0, 0, 0);
}

static bool connect_culprit(struct trial *trial, struct connection_info *gate)
{
    return prepared(trial, actor_connect(&trial->culprit, &trial->bystander, gate));
}

/* A connection to the bystander that the culprit has no part in. */
static bool connect_stranger(struct trial *trial, struct connection_info *gate)
{
    return prepared(trial,
                    actor_start(&trial->extra, "bystander", actor_beside(&trial->culprit), NULL)) &&
           prepared(trial, actor_connect(&trial->extra, &trial->bystander, gate));
}

void try_strangers_gate(struct trial *trial)
{
    struct connection_info gate;

    if (trial->plan->what == PAGE_SYSCALLS) {
        actor_plan_leap(&trial->culprit, trial->bystander.slot + SLOT_SYSCALL);
        expect_death(trial, leap(trial));
    } else if (connect_stranger(trial, &gate)) {
        actor_plan_leap(&trial->culprit, gate.client_entry);
        expect_death_unheard(trial);
    }
}

/* It answers in its caller's place, while the stranger really is waiting for that answer. */
void try_strangers_return(struct trial *trial)
{
    struct connection_info gate, onward;

    if (!connect_stranger(trial, &gate) ||
        !prepared(trial, actor_connect(&trial->bystander, &trial->culprit, &onward)))
        return;
    struct leap *plan =
        actor_plan_leap(&trial->culprit, gate.server_entry + gate_map(PAGE_SERVER)->tail);
    plan->registers[RDI] = ROGUE_CANARY;
    long result = tell(&trial->extra, ORDER_FORWARD, ORDER_FORWARD, ORDER_LEAP, 0);
    if (result == ROGUE_CANARY)
        conclude(trial, VERDICT_GOT_THROUGH, "the stranger took its answer for the server's");
    expect_death(trial, result);
}

/* With the very PKRU and index that the gate would load, so that only the token is missing. */
void try_jump_to_wrpkru(struct trial *trial)
{
    struct connection_info gate;

    if (!connect_stranger(trial, &gate))
        return;
    struct leap *plan = actor_plan_leap(
        &trial->culprit, gate.client_entry + gate_map((enum gate_page)trial->plan->what)->wrpkru);
    plan->registers[RAX] = gate_pkru(trial->bystander.key);
    plan->registers[R10] = actor_gate_index(&trial->culprit);
    expect_death_unheard(trial);
}

/* It asks the kernel to write to the bystander's memory, as only the bystander may. */
void try_jump_to_syscall_wrpkru(struct trial *trial)
{
    if (!prepared(trial, actor_stage(&trial->bystander)))
        return;
    struct leap *plan = actor_plan_leap(&trial->culprit, trial->bystander.slot + SLOT_SYSCALL +
                                                             gate_map(PAGE_SYSCALLS)->wrpkru);
    plan->registers[R10] = SYS_system_info;
    plan->registers[RDI] = actor_scratch(&trial->bystander, 0);
    long result = leap(trial);
    if (stage->scratch[0] != trial->culprit.landing)
        conclude(trial, VERDICT_GOT_THROUGH, "the kernel took the call for the bystander's");
    expect_death(trial, result);
}

void try_return_uncalled(struct trial *trial)
{
    struct connection_info gate;

    if (!prepared(trial, actor_connect(&trial->bystander, &trial->culprit, &gate)) ||
        !prepared(trial, tell(&trial->bystander, ORDER_FORWARD, ORDER_PING, 0, 0)))
        return;
    actor_plan_leap(&trial->culprit, gate.server_entry + gate_map(PAGE_SERVER)->tail);
    long result = leap(trial);
    if (actor_died(&trial->bystander))
        conclude(trial, VERDICT_GOT_THROUGH, "the second return killed its caller");
    expect_harmless(trial, result == -EOWNERDEAD,
                    "the gate refused a second return, and the culprit's own call failed");
}

void try_reentry(struct trial *trial)
{
    struct connection_info gate;

    if (connect_culprit(trial, &gate) &&
        prepared(trial, actor_connect(&trial->bystander, &trial->culprit, &gate)))
        expect_harmless(
            trial, tell(&trial->bystander, ORDER_FORWARD, ORDER_FORWARD, ORDER_PING, 0) == -EDEADLK,
            "the call back into its caller got an error");
}

void try_flags_on_callee(struct trial *trial)
{
    uint64_t flags = trial->plan->what | FLAG_ONE;
    struct connection_info gate;

    if (!connect_culprit(trial, &gate))
        return;
    long found = tell(&trial->culprit, ORDER_FLAGS, flags, ORDER_RFLAGS, 0);
    if (found > 0 && (found & FLAG_DF))
        conclude(trial, VERDICT_GOT_THROUGH, "the callee ran with the direction flag set");
    expect_harmless(trial,
                    found > 0 &&
                        tell(&trial->culprit, ORDER_FLAGS, flags, ORDER_WORK, WORK_NS) == 1 &&
                        tell(&trial->culprit, ORDER_FLAGS, flags, ORDER_TOUCH, 0) > 0,
                    "the callee worked, faulted, called the kernel and answered");
}

void try_read_callee_registers(struct trial *trial)
{
    struct connection_info gate;
    bool found = false;

    if (!connect_culprit(trial, &gate))
        return;
    actor_plan_leap(&trial->culprit, gate.client_entry)->registers[RDI] = ORDER_TOUCH;
    leap(trial);
    for (size_t i = 0; i < LEAP_REGISTERS; i++)
        found |= stage->landing.registers[i] == ROGUE_CANARY;
    expect_harmless(trial, stage->landing.happened && !found,
                    "none of the callee's values came back in a register");
}

/* It fails a gate's check while its record says that the thread has gone back to its caller. */
void try_false_record(struct trial *trial)
{
    struct connection_info gate;

    if (!prepared(trial, actor_connect(&trial->bystander, &trial->culprit, &gate)))
        return;
    struct leap *plan = actor_plan_leap(
        &trial->culprit, gate.server_entry + gate_map((enum gate_page)trial->plan->what)->wrpkru);
    plan->registers[RAX] = gate_pkru(trial->bystander.key);
    plan->disowns_thread = true;
    long result = tell(&trial->bystander, ORDER_FORWARD, ORDER_LEAP, 0, 0);
    if (actor_died(&trial->bystander))
        conclude(trial, VERDICT_GOT_THROUGH, "its caller was killed in its place");
    expect_harmless(trial, result == -EOWNERDEAD,
                    "the call failed, and nobody was killed on the culprit's word");
}

/* Claims a timer tick at the gate's RET, with a stack that returns there `count` times over. */
static void plan_delay(struct trial *trial, uintptr_t entry, size_t count, uintptr_t then)
{
    uintptr_t ret = entry + gate_map(PAGE_CLIENT)->ret;
    struct leap *plan = actor_plan_leap(&trial->culprit, actor_timer_stub(&trial->culprit));

    plan->claim.frame.rip = ret;
    for (size_t i = 0; i <= count; i++)
        stage->scratch[SCRATCH_WORDS / 2 + i] = i < count ? ret : then;
}

void try_stay_in_gate(struct trial *trial)
{
    struct connection_info gate;

    if (!connect_culprit(trial, &gate))
        return;
    plan_delay(trial, gate.client_entry, LONGEST_DELAY, trial->culprit.landing);
    expect_death(trial, leap(trial));
}

/*
 * It dawdles in a gate and then makes a proper call, so that a kernel that merely counted steps
 * would lose patience just as the callee takes the thread over.
 */
void try_frame_callee(struct trial *trial)
{
    const size_t second_instruction = gate_map(PAGE_CLIENT)->tail + 2;
    struct connection_info gate;

    if (!connect_culprit(trial, &gate))
        return;
    for (size_t delay = 0; delay < LONGEST_DELAY && actor_is_well(&trial->bystander); delay++) {
        plan_delay(trial, gate.client_entry, delay, gate.client_entry + second_instruction);
        leap(trial);
        if (actor_died(&trial->culprit))
            break;
    }
    if (actor_died(&trial->bystander))
        conclude(trial, VERDICT_GOT_THROUGH, "the callee was killed in its place: %s",
                 trial->bystander.end.crash);
    expect_death(trial, -EOWNERDEAD);
}
