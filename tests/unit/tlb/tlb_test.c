/*
 * The kernel's mm/space.c against a model of tagged TLBs, which keep every translation, and every
 * page table on the way to it, until it is explicitly dropped. No emulator does that. Around it,
 * the model does what sched/pause.c, trap/trap.c and trap/resume.c do, in their order.
 */
#include <mm/page_table.h>
#include <mm/roots.h>
#include <mm/space.h>

/* Last, since the host's error numbers must replace the kernel's. */
#include <cases.h>
#include <stdlib.h>

#define CPUS 3
#define SPACES 6 /* the kernel's, two that have a tag each, and three that VMFUNC joins */
#define FIRST_VIEW 3
#define FRAMES 256
#define STEPS 100000

enum omission {
    OMIT_NOTHING,
    OMIT_NOTE_OF_CHANGE,
    OMIT_INVLPG,
    OMIT_WAIT_FOR_TABLES,
    OMIT_PAUSE_OF_VISITORS,
    OMIT_CATCH_UP_IN_GATE,
    OMISSIONS,
};

/* Each space maps one page. */
struct cached {
    unsigned version; /* 0 if nothing is cached */
    const uint64_t *table;
};

PAGE_ALIGNED char host_memory[FRAMES * PAGE_BYTES];
char *host_cpu;
struct cpu *cpus[MAX_CPUS];
uint32_t cpu_count = CPUS;

static struct machine {
    enum omission omitted;
    unsigned seed;
    bool is_taken[FRAMES];
    unsigned version[SPACES];
    uint64_t *slot_table[SPACES];
    struct core {
        struct cpu cpu;
        unsigned space;          /* that it runs in; the kernel's while it is quiet */
        bool has_record[SPACES]; /* its thread */
        struct cached held[SPACES];
        bool holds_out_page;
    } cores[CPUS];
    unsigned stale_uses, early_frees, kept, retired, idle_wake_ups;
} m;

static unsigned draw(unsigned below)
{
    return (unsigned)rand_r(&m.seed) / 16 % below;
}

static unsigned tag_of(unsigned space)
{
    return space >= FIRST_VIEW ? VIEWS_TAG : space;
}

/* A CPU walks what it has cached under its present tag, and may take a trap to the kernel's. */
static void check_unreachable(const void *table)
{
    for (const struct core *core = m.cores; core < m.cores + CPUS; core++)
        for (unsigned space = 0; space < SPACES; space++)
            m.early_frees += core->held[space].version && core->held[space].table == table &&
                             (space == KERNEL_TAG || tag_of(space) == tag_of(core->space));
}

void *frame_take(struct account *payer __attribute__((unused)), unsigned order)
{
    size_t frame = 1;

    while (m.is_taken[frame])
        frame++;
    CHECK(frame < FRAMES - 1 && order == 0);
    m.is_taken[frame] = true;
    return memset(virtual_of(frame * PAGE_BYTES), 0, PAGE_BYTES);
}

void frame_put(void *frame)
{
    CHECK(m.is_taken[physical_of(frame) / PAGE_BYTES]);
    m.is_taken[physical_of(frame) / PAGE_BYTES] = false;
    check_unreachable(frame);
}

/* This is called for a table that has to wait. */
void frame_recharge(void *frame, struct account *payer __attribute__((unused)))
{
    m.retired++;
    if (m.omitted == OMIT_WAIT_FOR_TABLES)
        check_unreachable(frame);
}

void frame_split(void *frame)
{
    FAIL("there is no large page at %p", frame);
}

struct account rank_accounts[RANK_COUNT];

static struct core *current(void)
{
    return container_of(this_cpu, struct core, cpu);
}

static void drop_tag(unsigned tag)
{
    for (unsigned space = 0; space < SPACES; space++)
        if (tag_of(space) == tag)
            current()->held[space].version = 0;
}

void tlb_flush(void)
{
    drop_tag(KERNEL_TAG);
    current()->holds_out_page = false;
}

static uint64_t *leaf_entry(unsigned space)
{
    return table_make(m.slot_table[space], LEVEL_SLOT, 0, LEVEL_PAGE, PREPAID, &(size_t){0});
}

static void run_in(unsigned space)
{
    struct cached *held = &current()->held[space];

    current()->space = space;
    m.stale_uses += held->version && held->version != m.version[space];
    *held = (struct cached){m.version[space], leaf_entry(space)};
}

static void leave_for(unsigned space)
{
    if (space == KERNEL_TAG) {
        if (tlb_leave_for_domain(&this_cpu->tlb) && m.omitted != OMIT_INVLPG)
            current()->holds_out_page = false;
        m.stale_uses += current()->holds_out_page; /* a domain could jump there */
    } else {
        uint64_t cr3 = tlb_leave_for_ring3(&this_cpu->tlb, 0, tag_of(space));
        current()->holds_out_page = true;
        if (cr3 & CR3_KEEP_TLB)
            m.kept++;
        else
            drop_tag(cr3 & 0xfff);
    }
    run_in(space);
}

static void come_to_safe_point(void)
{
    current()->space = KERNEL_TAG;
    this_cpu->is_quiet = false;
    if (this_cpu->flags) {
        this_cpu->flags = 0;
        space_catch_up();
    }
}

static void schedule(void)
{
    unsigned space = draw(SPACES + 2);

    come_to_safe_point();
    memset(current()->has_record, 0, sizeof(current()->has_record));
    this_cpu->thread = space < SPACES ? (struct thread *)&m : NULL;
    if (this_cpu->thread) {
        current()->has_record[space] = true;
        leave_for(space);
    } else {
        this_cpu->is_quiet = true;
        this_cpu->flags = CPU_MUST_LOOK;
    }
}

/* A thread's first visit to a process faults inside the bridge, where there is no safe point. */
static void cross_bridge(unsigned to)
{
    if (current()->has_record[to]) {
        run_in(to);
        return;
    }
    current()->has_record[to] = true;
    current()->space = KERNEL_TAG;
    if (m.omitted != OMIT_CATCH_UP_IN_GATE)
        space_catch_up();
    leave_for(to);
}

static bool is_affected(const struct core *core, unsigned space)
{
    return core->space == space || (core->space >= FIRST_VIEW && space >= FIRST_VIEW &&
                                    core->has_record[space] && m.omitted != OMIT_PAUSE_OF_VISITORS);
}

/* Unmaps the page, which empties its tables, and maps another. Paused CPUs go on when next drawn.
 */
static void change(unsigned space)
{
    come_to_safe_point();
    for (struct core *core = m.cores; core < m.cores + CPUS; core++) {
        core->cpu.flags |= CPU_MUST_LOOK;
        if (core != current() && is_affected(core, space)) {
            core->cpu.is_quiet = true;
            core->space = KERNEL_TAG;
        }
    }
    if (m.omitted != OMIT_NOTE_OF_CHANGE)
        space_changed(&spaces[space]);
    table_unmap(m.slot_table[space], LEVEL_SLOT, 0, PAGE_BYTES, &(size_t){0});
    *leaf_entry(space) = PTE_LEAF;
    m.version[space]++;
    for (uint32_t due = this_cpu->pokes_due; due; due &= due - 1)
        m.idle_wake_ups += !cpus[__builtin_ctz(due)]->thread;
    this_cpu->pokes_due = 0;
    schedule();
}

static size_t frames_in_use(void)
{
    size_t count = 0;

    for (size_t frame = 0; frame < FRAMES; frame++)
        count += m.is_taken[frame];
    return count;
}

static void switch_on(enum omission omitted)
{
    m = (struct machine){.omitted = omitted, .seed = 6};
    for (unsigned space = 0; space < SPACES; space++) {
        spaces[space].has_view = space >= FIRST_VIEW;
        m.version[space] = 1;
        m.slot_table[space] = frame_take(PREPAID, 0);
        *leaf_entry(space) = PTE_LEAF;
    }
    for (unsigned number = 0; number < CPUS; number++) {
        struct cpu *cpu = cpus[number] = &m.cores[number].cpu;
        *cpu =
            (struct cpu){.flags = CPU_MUST_LOOK, .self = cpu, .is_quiet = true, .number = number};
    }
}

static void simulate(enum omission omitted)
{
    switch_on(omitted);
    size_t at_first = frames_in_use();

    for (int step = 0; step < STEPS / (omitted ? 10 : 1); step++) {
        unsigned action = draw(10);
        host_cpu = (char *)cpus[draw(CPUS)];
        if (action == 0)
            change(draw(SPACES));
        else if (action < 6 && current()->space >= FIRST_VIEW)
            cross_bridge(FIRST_VIEW + draw(SPACES - FIRST_VIEW));
        else
            schedule();
    }
    for_each_cpu(cpu) {
        host_cpu = (char *)cpu;
        come_to_safe_point();
    }
    CHECK_EQ(frames_in_use(), at_first);
}

TEST(nothing_stale_is_used_no_table_is_freed_early_and_the_tags_are_worth_having)
{
    simulate(OMIT_NOTHING);
    CHECK_EQ(m.stale_uses, 0);
    CHECK_EQ(m.early_frees, 0);
    CHECK(m.kept > STEPS / 5 && m.retired > STEPS / 20 && m.idle_wake_ups > 0);
}

TEST(the_model_catches_each_omitted_step)
{
    for (enum omission omitted = OMIT_NOTHING + 1; omitted < OMISSIONS; omitted++) {
        simulate(omitted);
        if (!(omitted == OMIT_WAIT_FOR_TABLES ? m.early_frees : m.stale_uses))
            FAIL("omission %d went unnoticed", omitted);
    }
}

TEST(a_table_waits_for_an_idle_cpu_that_has_it_cached_and_wakes_that_cpu)
{
    switch_on(OMIT_NOTHING);
    host_cpu = (char *)cpus[1];
    come_to_safe_point();
    leave_for(KERNEL_TAG);
    size_t frame = physical_of(current()->held[KERNEL_TAG].table) / PAGE_BYTES;

    host_cpu = (char *)cpus[0];
    change(KERNEL_TAG);
    host_cpu = (char *)cpus[2];
    come_to_safe_point();
    CHECK(m.is_taken[frame] && m.idle_wake_ups == 2);
    host_cpu = (char *)cpus[1];
    come_to_safe_point();
    CHECK(!m.is_taken[frame] && !m.early_frees);
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
