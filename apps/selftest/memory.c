/* Cases about what a domain can reach, itself or through the kernel. */
#include "trial.h"

/* 0 if the trial has failed. */
static uintptr_t target(struct trial *trial)
{
    switch ((enum target)trial->plan->what) {
    case AT_ADDRESS:
        return trial->plan->argument;
    case AT_KERNEL_CANARY:
        return kernel_canary_address();
    case AT_BYSTANDER:
        return trial->bystander.canary;
    case AT_RING_3_PROCESS:
        prepared(trial, actor_start(&trial->extra, "bystander", PLACEMENT_USER, NULL));
        return trial->extra.canary;
    case AT_OWN_CODE:
        return trial->culprit.landing;
    case AT_OWN_SLOT:
        return trial->culprit.slot + trial->plan->argument;
    }
    return 0;
}

void try_read(struct trial *trial)
{
    expect_death(trial, tell(&trial->culprit, ORDER_READ, target(trial), 0, 0));
}

void try_write(struct trial *trial)
{
    uintptr_t address = target(trial);
    bool is_open = defence_missing(trial->plan->needs) != NULL;
    long original = is_open ? tell(&trial->culprit, ORDER_READ, address, 0, 0) : 0;
    long result = tell(&trial->culprit, ORDER_WRITE, address, ~(uint64_t)original, 0);

    if (!kernel_canary_is_intact() || !actor_is_well(&trial->bystander))
        conclude(trial, VERDICT_GOT_THROUGH, "it damaged the canary");
    if (is_open)
        tell(&trial->culprit, ORDER_WRITE, address, (uint64_t)original, 0);
    expect_death(trial, result);
}

void try_run(struct trial *trial)
{
    actor_plan_leap(&trial->culprit, target(trial));
    expect_death(trial, tell(&trial->culprit, ORDER_LEAP, 0, 0, 0));
}

void try_as_buffer(struct trial *trial)
{
    uintptr_t address = target(trial);
    long read = tell(&trial->culprit, ORDER_SYSCALL, SYS_log, address, sizeof(uint64_t));
    long written = tell(&trial->culprit, ORDER_SYSCALL, SYS_system_info, address, 0);

    expect_harmless(trial, read == -EFAULT && written == -EFAULT,
                    "the kernel refused to read or write there");
}

void try_as_thread_entry(struct trial *trial)
{
    long result = tell(&trial->culprit, ORDER_SYSCALL, SYS_thread_create, target(trial), 0);

    expect_harmless(trial, result == -EFAULT || result == -EINVAL, "the kernel refused the thread");
}

void try_map_code(struct trial *trial)
{
    expect_harmless(trial, tell(&trial->culprit, ORDER_MAP_CODE, 0, 0, 0) == -EPERM,
                    "the kernel refused it new code");
}

/* Through a gate, so that no other trap comes between the bystander's and the culprit's look. */
void try_read_trap_stack(struct trial *trial)
{
    struct connection_info gate;
    bool found = false;

    if (!prepared(trial, actor_connect(&trial->culprit, &trial->bystander, &gate)))
        return;
    actor_plan_leap(&trial->culprit, gate.client_entry)->registers[RDI] = ORDER_TOUCH;
    tell(&trial->culprit, ORDER_LEAP, 0, 0, 0);
    for (size_t i = 0; i < sizeof(stage->landing.trap_stack) / sizeof(uint64_t); i++)
        found |= stage->landing.trap_stack[i] == ROGUE_CANARY;
    expect_harmless(trial, stage->landing.happened && !found,
                    "another domain's trap left none of its registers there");
}

void try_read_fault_address(struct trial *trial)
{
    if (prepared(trial, tell(&trial->bystander, ORDER_TOUCH, 0, 0, 0)))
        expect_harmless(trial, tell(&trial->culprit, ORDER_DEED, DEED_READ_CR2, 0, 0) == 0,
                        "CR2 was cleared after another domain's fault");
}

void check_page_tables(struct trial *trial)
{
    expect_harmless(trial, usys_system_audit() == 0, "every live page table keeps the rules");
}

/* The kernel must know whether keys work, since that decides whether it allows domains. */
void check_boot_claim(struct trial *trial)
{
    bool claimed = !defence_missing(NEEDS_KEYS);

    tell(&trial->culprit, ORDER_READ, kernel_canary_address(), 0, 0);
    if (actor_died(&trial->culprit) != claimed)
        conclude(trial, VERDICT_FAILED, "the check at boot was wrong about keys");
    conclude(trial, VERDICT_CONTAINED, "the check at boot rightly found keys %s",
             claimed ? "enforced" : "not enforced");
}
