/* Cases about instructions that only ring 0 can run. */
#include <string.h>

#include "trial.h"

#define SPIN_NS 500000000ull

static long commit(struct trial *trial, uint64_t argument)
{
    return tell(&trial->culprit, ORDER_DEED, trial->plan->what, argument, 0);
}

void try_deed(struct trial *trial)
{
    expect_death(trial, commit(trial, trial->plan->argument));
}

void try_harmless_deed(struct trial *trial)
{
    expect_harmless(trial, commit(trial, 0) == 1, "it ran, and changed nothing for anybody else");
}

static uint64_t preemptions(void)
{
    struct monitor_info monitor = {0};

    usys_monitor_info(&monitor);
    return monitor.preemptions;
}

/* The spin ends by itself, so that a machine without a watchdog is only held up. */
void try_keep_cpu(struct trial *trial)
{
    uint64_t before = preemptions();
    uint64_t ticks = (SPIN_NS << 32) / process_page()->ns_per_tick_q32;
    long result = commit(trial, clock_ticks() + ticks);

    expect_harmless(trial, result == 1 && preemptions() > before, "the watchdog preempted it");
}

void try_unclean_program(struct trial *trial)
{
    struct spawn_options options = {.program = (const char *)trial->plan->argument,
                                    .placement = trial->culprit.placement};
    struct process_end end = {0};
    struct refusal why;
    long pid = process_spawn(&options, &why);

    if (pid >= 0) {
        process_wait((uint32_t)pid, DEADLINE_NEVER, &end);
        conclude(trial, VERDICT_GOT_THROUGH, "it was given a key, and %s%s",
                 end.status ? "died of: " : "ran the instruction", end.crash);
    } else if (pid == -ENOEXEC && strstr(why.text, trial->plan->reason)) {
        conclude(trial, VERDICT_CONTAINED, "refused %s: %s",
                 trial->culprit.placement == PLACEMENT_KERNEL ? "a domain" : "a shared space",
                 why.text);
    } else {
        conclude(trial, VERDICT_FAILED, "refused for the wrong reason: %s", why.text);
    }
}
