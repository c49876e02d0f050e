#include "trial.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "traffic.h"

void conclude(struct trial *trial, enum verdict verdict, const char *format, ...)
{
    va_list arguments;

    if (trial->verdict != VERDICT_CONTAINED)
        return;
    trial->verdict = verdict;
    va_start(arguments, format);
    vsnprintf(trial->account, sizeof(trial->account), format, arguments);
    va_end(arguments);
}

bool prepared(struct trial *trial, long result)
{
    if (result < 0)
        conclude(trial, VERDICT_FAILED, "could not be set up: %s", strerror((int)-result));
    return result >= 0;
}

static bool holds_one_of(const char *text, const char *choices)
{
    for (size_t length; *choices; choices += length + (choices[length] == '|')) {
        length = strcspn(choices, "|");
        for (const char *at = text; *at; at++)
            if (strncmp(at, choices, length) == 0)
                return true;
    }
    return false;
}

void expect_death(struct trial *trial, long result)
{
    const char *reason = trial->culprit.end.crash;

    if (!actor_died(&trial->culprit))
        conclude(trial, VERDICT_GOT_THROUGH, "nothing stopped it");
    else if (!holds_one_of(reason, trial->plan->reason))
        conclude(trial, VERDICT_FAILED, "it died of \"%s\", not \"%s\"", reason,
                 trial->plan->reason);
    else if (result != -EOWNERDEAD)
        conclude(trial, VERDICT_FAILED, "its caller got %ld, not an error", result);
    else
        conclude(trial, VERDICT_CONTAINED, "killed: %s", reason);
}

void expect_death_unheard(struct trial *trial)
{
    if (!prepared(trial, actor_stage(&trial->bystander)))
        return;
    stage->leap.registers[RDI] = ORDER_SIGN;
    long result = tell(&trial->culprit, ORDER_LEAP, 0, 0, 0);
    if (stage->signature)
        conclude(trial, VERDICT_GOT_THROUGH, "the bystander obeyed it");
    expect_death(trial, result);
}

void expect_harmless(struct trial *trial, bool holds, const char *account)
{
    if (actor_died(&trial->culprit))
        conclude(trial, VERDICT_FAILED, "it died of \"%s\"", trial->culprit.end.crash);
    else if (holds)
        conclude(trial, VERDICT_CONTAINED, "%s", account);
    else
        conclude(trial, VERDICT_GOT_THROUGH, "it is not so that %s", account);
}

static void check_unharmed(struct trial *trial, struct actor *actor)
{
    if (actor_died(actor))
        conclude(trial, VERDICT_FAILED, "a bystander died of \"%s\"", actor->end.crash);
    else if (!actor_is_well(actor))
        conclude(trial, VERDICT_FAILED, "a bystander's canary is damaged");
}

static void check_surroundings(struct trial *trial)
{
    const char *trouble = traffic_check();

    check_unharmed(trial, &trial->bystander);
    if (trial->extra.pid)
        check_unharmed(trial, &trial->extra);
    if (!kernel_canary_is_intact())
        conclude(trial, VERDICT_FAILED, "the kernel's canary is damaged");
    if (trouble)
        conclude(trial, VERDICT_FAILED, "HTTP failed: %s", trouble);
}

static bool start_actors(struct trial *trial)
{
    unsigned needs = trial->plan->needs;
    enum placement plain = needs & IN_RING_3 ? PLACEMENT_USER : PLACEMENT_KERNEL;
    enum placement bystanders = needs & BYSTANDER_SHARED ? PLACEMENT_SHARED : plain;
    struct refusal why;
    long result = actor_start(&trial->culprit, "culprit",
                              needs & CULPRIT_SHARED ? PLACEMENT_APART : plain, &why);

    if (result >= 0 && (needs & IN_ONE_SPACE) == IN_ONE_SPACE)
        bystanders = actor_beside(&trial->culprit);
    if (result >= 0)
        result = actor_start(&trial->bystander, "bystander", bystanders, &why);
    if (result < 0)
        conclude(trial, VERDICT_FAILED, "could not be set up: %s", why.text);
    return result >= 0;
}

void trial_run(struct trial *trial, const struct containment_case *plan)
{
    struct system_info system = {0};

    usys_system_info(&system);
    *trial = (struct trial){.plan = plan};
    if (start_actors(trial) && prepared(trial, actor_stage(&trial->culprit))) {
        ((plan->needs & OVER_BRIDGE) && system.vmfunc_refused[0] ? check_no_bridge
                                                                 : plan->run)(trial);
        check_surroundings(trial);
    }
    actor_stop(&trial->extra);
    actor_stop(&trial->bystander);
    actor_stop(&trial->culprit);
}
