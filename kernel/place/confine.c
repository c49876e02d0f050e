#include <arch/apic.h>
#include <arch/clock.h>
#include <arch/log.h>
#include <arch/multiboot.h>
#include <arch/power.h>
#include <arch/serial.h>
#include <arch/smp.h>
#include <gate.h>
#include <lib/options.h>
#include <monitor.h>
#include <object/thread.h>
#include <place/boot_check.h>
#include <place/confine.h>
#include <place/shared.h>
#include <place/views.h>

#define PIT_LINE 0
#define REPORT_EVERY_NS NS_PER_SECOND

#define domains_refused (place_kinds[PLACEMENT_KERNEL].refused)

#define EXIT_WORDS(constant, name, deed) [constant] = {name, deed},
static const struct {
    const char *name;
    const char *deed;
} exit_words[] = {EXIT_REASONS(EXIT_WORDS)};

_Static_assert(EXIT_REASON_COUNT <= MONITOR_MAX_EXIT_KINDS && EXIT_WATCHDOG == 0, "");

extern char monitor_code_start[], monitor_code_end[], monitor_data_start[], monitor_data_end[];
extern const uint64_t port_sites[], port_sites_end[];

static struct monitor_range arena;
static struct monitor_views views;
static enum monitor_kind kind;
static uint32_t launched;
static uint32_t enforcing; /* CPUs that enforce keys */
static uint32_t decoding;  /* and that refuse the doubted opcodes */
static char problem[sizeof(((struct monitor_info *)0)->problem)];
static struct monitor_counts counts[MAX_CPUS];

static void note_problem(const char *text)
{
    if (!problem[0] && text)
        format_text(problem, sizeof(problem), "%s", text);
}

static bool succeeded(struct monitor_failure failure)
{
    if (failure.what && !problem[0])
        format_text(problem, sizeof(problem),
                    failure.code ? "the monitor could not start: %s 0x%lx"
                                 : "the monitor could not start: %s",
                    failure.what, failure.code);
    return !failure.what;
}

static uint64_t physical(uint64_t address)
{
    return address - (address >= KERNEL_BASE ? KERNEL_BASE : DIRECT_MAP);
}

void confine_reserve(uint64_t limit)
{
    note_problem(domains_refused = cpu_why_no_domains());
    if (boot_option_is("monitor=off"))
        note_problem("the boot option monitor=off leaves domains their privilege");
    if (problem[0])
        return;
    views_reserve(&views, limit);
    size_t size = monitor_arena_bytes(MAX_CPUS, boot_info.ram_count, &views);
    arena.start = (uintptr_t)virtual_of(multiboot_claim(size, limit));
    arena.end = arena.start + size;
}

static bool init_monitor(void)
{
    static struct monitor_range ram[MAX_RANGES];
    struct monitor_config config = {
        .rules = {.kernel_text = {(uintptr_t)text_start, (uintptr_t)text_end},
                  .syscall_gate = {SLOT_BYTES - PAGE_BYTES, SLOT_SYSCALL},
                  .domain_mode = MODE_DOMAIN},
        .code = {(uintptr_t)monitor_code_start, (uintptr_t)monitor_code_end},
        .data = {(uintptr_t)monitor_data_start, (uintptr_t)monitor_data_end},
        .arena = arena,
        .views = views,
        .physical = physical,
        .ram = ram,
        .ram_count = boot_info.ram_count,
        .tsc_per_tick = (NS_PER_SECOND / MONITOR_TICKS_PER_SECOND << 32) / clock.ns_per_tick_q32,
        .code_selector = SELECTOR_KERNEL_CODE,
        .data_selector = SELECTOR_KERNEL_DATA,
        .log_port = serial_log_port(),
        .preempt_vector = VECTOR_WATCHDOG,
    };
    size_t site_bytes = (uintptr_t)port_sites_end - (uintptr_t)port_sites;

    assert(site_bytes <= sizeof(config.rules.sites));
    memcpy(config.rules.sites, port_sites, site_bytes);
    for (size_t i = 0; i < boot_info.ram_count; i++)
        ram[i] = (struct monitor_range){boot_info.ram[i].start, boot_info.ram[i].end};
    kind = monitor_kind();
    return succeeded(monitor_init(&config));
}

static void launch_this_cpu(void)
{
    struct cpu *cpu = this_cpu->self; /* not FIXED_CPU: the monitor has one address space */
    struct monitor_cpu words = {&cpu->mode, &cpu->events.domain_entries, &counts[cpu->number],
                                cpu->apic_id};

    launched += succeeded(monitor_launch(&words));
}

static void check_this_cpu(void)
{
    if (launched == cpu_count) {
        if (!check_monitor_hidden(monitor_code_start) ||
            !check_monitor_hidden(monitor_data_start) ||
            !check_monitor_hidden((const void *)arena.start))
            note_problem("nested paging does not hide the monitor on this CPU");
        if (!problem[0] && !check_watchdog_fires())
            note_problem("the monitor's watchdog does not fire on this machine");
    }
    enforcing += check_keys_enforced();
    decoding += check_doubted_opcodes_fault();
    gate_doubted_opcodes_fault = decoding == cpu_count;
}

void confine_start(void)
{
    if (!problem[0] && init_monitor())
        smp_run_on_each(launch_this_cpu);
    /* Not before: an NMI would panic a CPU that has not launched. */
    if (launched == cpu_count && kind == MONITOR_KIND_SVM)
        apic_line_as_nmi(PIT_LINE);
    if (!domains_refused)
        smp_run_on_each(check_this_cpu);
    if (enforcing < cpu_count)
        note_problem("this CPU does not enforce protection keys in ring 0");
    memset(counts, 0, sizeof(counts)); /* the boot check's own refusals would only alarm */
    shared_start();
    confine_announce(problem, sizeof(problem));
    views_start(&views, launched == cpu_count);
}

const char *confine_refusal(uint64_t vector, uint64_t error)
{
    for (unsigned reason = 0; vector == REFUSAL_VECTOR && reason < EXIT_REASON_COUNT; reason++)
        if (error == REFUSAL_ERROR(reason))
            return exit_words[reason].deed;
    return NULL;
}

/* Printing is slow and runs with interrupts off, so a domain must not be able to ask for much. */
void confine_preempted(void)
{
    static deadline_t quiet_until;
    static uint32_t last_pid;
    const struct thread *thread = this_cpu->thread;
    deadline_t now = clock_now();

    this_cpu->must_schedule = true;
    if (!thread)
        return;
    /* Another process waits less, so that one offender cannot hide the next. */
    if (now + (thread->group->pid == last_pid ? 0 : REPORT_EVERY_NS * 99 / 100) < quiet_until)
        return;
    quiet_until = now + REPORT_EVERY_NS;
    last_pid = thread->group->pid;
    log_report("the watchdog preempted %s (pid %u), which ran with interrupts off",
               thread->group->name, last_pid);
}

void confine_describe(struct monitor_info *info)
{
    memset(info, 0, sizeof(*info));
    if (launched == cpu_count)
        info->backend = kind == MONITOR_KIND_SVM ? MONITOR_SVM : MONITOR_VMX;
    info->confined = !problem[0];
    info->keys_enforced = enforcing == cpu_count;
    info->exit_kinds = EXIT_REASON_COUNT;
    format_text(info->problem, sizeof(info->problem), "%s", problem);
    for (size_t reason = 0; reason < EXIT_REASON_COUNT; reason++)
        format_text(info->exits[reason].name, sizeof(info->exits[reason].name), "%s",
                    exit_words[reason].name);
    for (const struct monitor_counts *cpu = counts; cpu < counts + cpu_count; cpu++) {
        info->preemptions += cpu->preemptions;
        info->refused += cpu->refused;
        for (size_t reason = 0; reason < EXIT_REASON_COUNT; reason++)
            info->exits[reason].count += cpu->exits[reason];
    }
}
