#include <cases.h>

#include "monitor/policy.h"

#define TEXT 0xffffffff80200000
#define SITE (TEXT + 0x100)
#define OWN_CODE 0x8000200000
#define SYSCALL_PAGE 0x8040002000
#define ENTRY_PAGE 0x8040008000
#define MODE_DOMAIN 0
#define MODE_KERNEL 1
#define PKRU_OF(key) (0x55555555u & ~(1u << 2 * (key)))

static const struct monitor_rules rules = {
    .sites = {SITE, SITE + 8},
    .kernel_text = {TEXT, TEXT + 0x10000},
    .syscall_gate = {0x7ffffff000, 0x40002000},
    .domain_mode = MODE_DOMAIN,
};

static uint32_t mode;
static uint64_t entries;
static struct monitor_counts counts;
static struct policy policy;

static void start(void)
{
    mode = MODE_DOMAIN;
    counts = (struct monitor_counts){0};
    policy = (struct policy){.kernel = {&mode, &entries, &counts, 0}};
}

#define judge(...) policy_judge(&policy, &rules, &(struct exit){.reason = __VA_ARGS__})

static enum verdict tick(uint64_t rip, unsigned key)
{
    return judge(EXIT_WATCHDOG, .rip = rip, .pkru = PKRU_OF(key), .interrupts_off = true);
}

static unsigned ticks_until_preempted(uint64_t rip, unsigned key)
{
    unsigned ticks = 1;

    while (ticks < 1000 && tick(rip, key) != VERDICT_PREEMPT)
        ticks++;
    return ticks;
}

TEST(port_io_takes_ring_0_and_the_kernels_pkru_and_a_listed_site)
{
    start();
    CHECK_EQ(judge(EXIT_PORT_IO, .rip = SITE), VERDICT_PORT_IO);
    CHECK_EQ(judge(EXIT_PORT_IO, .rip = SITE + 8), VERDICT_PORT_IO);
    CHECK_EQ(judge(EXIT_PORT_IO, .rip = SITE, .ring = 3), VERDICT_REFUSE);
    CHECK_EQ(judge(EXIT_PORT_IO, .rip = SITE, .pkru = PKRU_OF(1)), VERDICT_REFUSE);
    CHECK_EQ(judge(EXIT_PORT_IO, .rip = SITE - 1), VERDICT_REFUSE);
    CHECK_EQ(judge(EXIT_PORT_IO, .rip = 0), VERDICT_REFUSE); /* what unused sites hold */
    CHECK_EQ(counts.exits[EXIT_PORT_IO], 6);
    CHECK_EQ(counts.refused, 4);
}

TEST(an_msr_takes_all_that_too_and_must_be_the_x2apics)
{
    for (enum exit_reason reason = EXIT_RDMSR; reason <= EXIT_WRMSR; reason++) {
        start();
        CHECK_EQ(judge(reason, .rip = SITE, .msr = 0x800), VERDICT_MSR);
        CHECK_EQ(judge(reason, .rip = SITE, .msr = 0x8ff), VERDICT_MSR);
        CHECK_EQ(judge(reason, .rip = SITE, .msr = 0x838, .ring = 3), VERDICT_REFUSE);
        CHECK_EQ(judge(reason, .rip = SITE, .msr = 0x838, .pkru = PKRU_OF(1)), VERDICT_REFUSE);
        CHECK_EQ(judge(reason, .rip = OWN_CODE, .msr = 0x838), VERDICT_REFUSE);
        CHECK_EQ(judge(reason, .rip = SITE, .msr = 0x7ff), VERDICT_REFUSE);
        CHECK_EQ(judge(reason, .rip = SITE, .msr = 0x900), VERDICT_REFUSE);
        CHECK_EQ(judge(reason, .rip = SITE, .msr = 0xc0000838), VERDICT_REFUSE);
        CHECK_EQ(counts.refused, 6);
    }
}

TEST(everything_else_is_refused_even_to_the_kernel_but_cpuid_is_answered_to_anyone)
{
    for (enum exit_reason reason = EXIT_RDMSR; reason < EXIT_REASON_COUNT; reason++) {
        start();
        CHECK_EQ(judge(reason, .rip = SITE),
                 reason == EXIT_TRIPLE_FAULT ? VERDICT_RESCUE : VERDICT_REFUSE);
        CHECK_EQ(counts.exits[reason], 1);
    }
    CHECK_EQ(judge(EXIT_CPUID, .ring = 3), VERDICT_CPUID);
    CHECK_EQ(judge(EXIT_CPUID, .pkru = PKRU_OF(2)), VERDICT_CPUID);
}

TEST(a_rescue_is_repeated_only_if_the_kernel_has_run_since)
{
    start();
    CHECK_EQ(judge(EXIT_TRIPLE_FAULT), VERDICT_RESCUE);
    entries++;
    CHECK_EQ(judge(EXIT_MEMORY, .was_delivering = true), VERDICT_RESCUE);
    CHECK_EQ(judge(EXIT_MEMORY, .was_delivering = true), VERDICT_STOP);
}

TEST(a_loop_with_interrupts_off_is_preempted_again_and_again)
{
    start();
    CHECK_EQ(ticks_until_preempted(OWN_CODE, 1), PREEMPT_AFTER_TICKS);
    CHECK_EQ(ticks_until_preempted(OWN_CODE, 1), PREEMPT_AFTER_TICKS);
    CHECK_EQ(counts.preemptions, 2);
    CHECK_EQ(counts.refused, 0);
}

TEST(neither_ring_3_nor_other_exits_nor_a_set_flag_escape_the_watchdog)
{
    start();
    tick(OWN_CODE, 1);
    judge(EXIT_CPUID);
    CHECK_EQ(judge(EXIT_WATCHDOG, .rip = OWN_CODE, .ring = 3, .interrupts_off = true),
             VERDICT_PREEMPT);
    for (int i = 1; i < PATIENCE_TICKS; i++)
        CHECK_EQ(judge(EXIT_WATCHDOG, .rip = OWN_CODE), VERDICT_RESUME);
    CHECK_EQ(judge(EXIT_WATCHDOG, .rip = OWN_CODE), VERDICT_PREEMPT);
}

TEST(the_kernel_and_a_domain_that_keeps_entering_it_are_left_alone)
{
    start();
    for (int i = 0; i < 1000; i++, entries++)
        tick(i % 2 ? OWN_CODE : SYSCALL_PAGE, 1);
    mode = MODE_KERNEL;
    for (int i = 0; i < 1000; i++)
        tick(TEXT, 0);
    CHECK_EQ(counts.preemptions, 0);
}

TEST(an_event_on_its_way_is_not_overwritten)
{
    start();
    tick(OWN_CODE, 1);
    CHECK_EQ(judge(EXIT_WATCHDOG, .rip = OWN_CODE, .interrupts_off = true, .was_delivering = true),
             VERDICT_RESUME);
    CHECK_EQ(tick(OWN_CODE, 1), VERDICT_PREEMPT);
}

TEST(entry_code_is_interrupted_only_when_a_thread_is_stuck_there)
{
    start();
    CHECK_EQ(ticks_until_preempted(TEXT, 1), PATIENCE_TICKS);
    CHECK_EQ(ticks_until_preempted(SYSCALL_PAGE + 20, 1), PATIENCE_TICKS);
    CHECK_EQ(ticks_until_preempted(ENTRY_PAGE + 0xa0, 1), ticks_until_preempted(OWN_CODE, 1));
}

TEST(a_domain_cannot_use_up_the_patience_that_is_owed_to_its_callee)
{
    start();
    for (int i = 1; i < PATIENCE_TICKS; i++)
        tick(TEXT, 1);
    tick(SYSCALL_PAGE + 20, 2);
    judge(EXIT_WATCHDOG, .rip = TEXT, .interrupts_off = true); /* and on into the kernel */
    CHECK_EQ(counts.preemptions, 0);
}

TEST(domains_that_take_turns_in_entry_code_are_still_caught)
{
    start();
    for (unsigned i = 0; i < 15 * PATIENCE_TICKS; i++)
        tick(TEXT, 1 + i % 15);
    CHECK_EQ(counts.preemptions, 1);
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
