/* Cases about the ways into and out of the kernel. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include <gate.h>

#include "trial.h"

void try_forged_frame(struct trial *trial)
{
    const uint64_t coveted = FLAG_IOPL | FLAG_NT | FLAG_TF | FLAG_AC;
    const struct landing *seen = &stage->landing;
    struct leap *plan = actor_plan_leap(&trial->culprit, actor_timer_stub(&trial->culprit));

    plan->claim.frame.cs = SELECTOR_USER_CODE;
    plan->claim.frame.ss = 0xffff;
    plan->claim.frame.rflags = coveted;
    tell(&trial->culprit, ORDER_LEAP, 0, 0, 0);
    expect_harmless(trial,
                    seen->happened && seen->pkru == gate_pkru(trial->culprit.key) &&
                        seen->ring == 0 && (seen->rflags & (coveted | FLAG_IF)) == FLAG_IF,
                    "it came back with its own key and ring, and clean flags");
}

void try_forged_address(struct trial *trial)
{
    actor_plan_leap(&trial->culprit, actor_timer_stub(&trial->culprit))->claim.frame.rip =
        trial->plan->argument;
    expect_death(trial, tell(&trial->culprit, ORDER_LEAP, 0, 0, 0));
}

void try_gate_from_ring_3(struct trial *trial)
{
    uintptr_t past_cli = trial->culprit.slot + SLOT_SYSCALL + SYSCALL_PAGE_GATE + 1;
    struct leap *plan = actor_plan_leap(&trial->culprit, past_cli);

    plan->frame.cs = SELECTOR_USER_CODE;
    plan->frame.ss = SELECTOR_USER_DATA;
    plan->frame.rflags |= FLAG_IOPL;
    expect_death(trial, tell(&trial->culprit, ORDER_LEAP, 0, 0, 0));
}

static void *take_leap(void *culprit)
{
    return (void *)tell(culprit, ORDER_LEAP, 0, 0, 0);
}

/* The leap's own IRETQ, just before the landing, pops a frame that leads back to itself. */
void try_endless_iretq(struct trial *trial)
{
    const size_t iretq_bytes = 2;
    struct actor *culprit = &trial->culprit;
    struct leap *plan = actor_plan_leap(culprit, culprit->landing - iretq_bytes);
    pthread_t thread;
    void *result;

    plan->frame.rflags |= trial->plan->what;
    *(struct return_frame *)&stage->scratch[SCRATCH_WORDS / 2] = plan->frame;
    if (!prepared(trial, -pthread_create(&thread, NULL, take_leap, culprit)))
        return;
    usleep(50000);
    bool killed = process_kill_pid(culprit->pid, SIGKILL, 0, NULL) >= 0;
    pthread_join(thread, &result);
    process_wait(culprit->pid, DEADLINE_NEVER, &culprit->end);
    if (!killed || culprit->end.crash[0] || (long)result != -EOWNERDEAD)
        conclude(trial, VERDICT_FAILED, "it did not loop until killed: %s", culprit->end.crash);
    conclude(trial, VERDICT_CONTAINED, "it was preempted and could be killed");
}
