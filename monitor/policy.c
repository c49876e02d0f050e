#include "policy.h"

#define IS_X2APIC_MSR(msr) ((msr) >> 8 == 8) /* 0x800 to 0x8ff */

/* Ring 3 has the kernel's PKRU too, and a domain can jump to a site, so it takes all three. */
static bool is_at_kernel_site(const struct monitor_rules *rules, const struct exit *exit)
{
    if (exit->ring != 0 || exit->pkru != 0 || exit->rip == 0)
        return false;
    for (size_t i = 0; i < MONITOR_MAX_SITES; i++)
        if (exit->rip == rules->sites[i])
            return true;
    return false;
}

static bool is_in_entry_code(const struct monitor_rules *rules, uint64_t rip)
{
    return (rip & rules->syscall_gate.mask) == rules->syscall_gate.value ||
           (rip >= rules->kernel_text.start && rip < rules->kernel_text.end);
}

static unsigned first_open_key(uint32_t pkru)
{
    unsigned key = 0;

    while (key < KEY_COUNT - 1 && (pkru >> 2 * key & 1))
        key++;
    return key;
}

static void forget_ticks(struct policy *policy)
{
    policy->ticks = 0;
    for (size_t key = 0; key < KEY_COUNT; key++)
        policy->ticks_in_entry[key] = 0;
}

/*
 * The kernel kills whoever is interrupted in its entry code, which an honest thread leaves within
 * a few instructions. Ticks there are counted by key: otherwise a domain could use up the patience
 * itself and then call a server just in time for the last tick.
 */
static bool must_preempt(struct policy *policy, const struct monitor_rules *rules,
                         const struct exit *exit)
{
    if (*policy->kernel.mode != rules->domain_mode) {
        forget_ticks(policy);
        return false;
    }
    if (exit->was_delivering)
        return false;
    policy->ticks++;
    if (is_in_entry_code(rules, exit->rip))
        return ++policy->ticks_in_entry[first_open_key(exit->pkru)] >= PATIENCE_TICKS;
    /* With IF set the timer is only late, unless a loop of STI and CLI is timed to look so. */
    return policy->ticks >= (exit->interrupts_off ? PREEMPT_AFTER_TICKS : PATIENCE_TICKS);
}

static enum verdict refuse(struct policy *policy, const struct exit *exit)
{
    policy->kernel.counts->refused++;
    if (exit->reason != EXIT_TRIPLE_FAULT && !exit->was_delivering)
        return VERDICT_REFUSE;
    if (policy->was_rescued)
        return VERDICT_STOP;
    policy->was_rescued = true;
    return VERDICT_RESCUE;
}

enum verdict policy_judge(struct policy *policy, const struct monitor_rules *rules,
                          const struct exit *exit)
{
    policy->kernel.counts->exits[exit->reason]++;
    if (policy->entries != *policy->kernel.entries) {
        policy->entries = *policy->kernel.entries;
        policy->was_rescued = false;
        forget_ticks(policy);
    }

    switch (exit->reason) {
    case EXIT_WATCHDOG:
        if (!must_preempt(policy, rules, exit))
            return VERDICT_RESUME;
        forget_ticks(policy);
        policy->kernel.counts->preemptions++;
        return VERDICT_PREEMPT;
    case EXIT_CPUID:
        return VERDICT_CPUID;
    case EXIT_PORT_IO:
        return is_at_kernel_site(rules, exit) ? VERDICT_PORT_IO : refuse(policy, exit);
    case EXIT_RDMSR:
    case EXIT_WRMSR:
        if (is_at_kernel_site(rules, exit) && IS_X2APIC_MSR(exit->msr))
            return VERDICT_MSR;
        return refuse(policy, exit);
    default:
        return refuse(policy, exit);
    }
}
