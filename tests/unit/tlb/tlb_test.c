/*
 * The PCID decisions against a model of tagged TLBs that keep every translation until it is
 * explicitly dropped. The model's kernel does what mm/space.c and trap/resume.c do, in their
 * order.
 */
#include <stdlib.h>

#include <cases.h>
#include <kernel/arch/tlb.h>

#define CPUS 3
#define SLOTS 5
#define OUT_PAGE 0 /* slot 0 is empty, so its place in a TLB is free for this */
#define ROOT 0x7000

enum omission {
    OMIT_NOTHING,
    OMIT_NOTE_ON_UNMAP,
    OMIT_NOTE_ON_MOVE,
    OMIT_NOTE_ON_REUSE,
    OMIT_OTHER_CPUS,
    OMIT_INVLPG,
    OMISSIONS,
};

struct machine {
    enum omission omitted;
    unsigned version[SLOTS]; /* of each slot's page tables */
    bool is_domain[SLOTS];
    struct {
        struct tlb_tags tags;
        bool must_flush;
        unsigned held[SLOTS][SLOTS]; /* by tag and slot: the version that is cached, or 0 */
    } cpus[CPUS];
    unsigned stale_uses;
    unsigned kept;
};

static void write_cr3(struct machine *machine, unsigned cpu, uint64_t value)
{
    CHECK_EQ(value & ~CR3_KEEP_TLB & ~0xffful, ROOT);
    if (value & CR3_KEEP_TLB)
        machine->kept++;
    else
        memset(machine->cpus[cpu].held[value & 0xfff], 0, sizeof(machine->cpus[cpu].held[0]));
}

static void use(struct machine *machine, unsigned cpu, unsigned tag, unsigned slot)
{
    unsigned *held = &machine->cpus[cpu].held[tag][slot];

    machine->stale_uses += *held && *held != machine->version[slot];
    *held = machine->version[slot];
}

static void run(struct machine *machine, unsigned cpu, unsigned slot)
{
    __typeof__(machine->cpus[0]) *state = &machine->cpus[cpu];

    if (state->must_flush)
        write_cr3(machine, cpu, ROOT | KERNEL_TAG);
    state->must_flush = false;
    if (!machine->is_domain[slot]) {
        state->held[KERNEL_TAG][OUT_PAGE] = 1;
        write_cr3(machine, cpu, tlb_leave_for_ring3(&state->tags, ROOT, slot));
        use(machine, cpu, slot, slot);
        return;
    }
    if (tlb_leave_for_domain(&state->tags) && machine->omitted != OMIT_INVLPG)
        state->held[KERNEL_TAG][OUT_PAGE] = 0;
    machine->stale_uses += state->held[KERNEL_TAG][OUT_PAGE]; /* it could jump there */
    for (unsigned other = 1; other < SLOTS; other++)          /* or reach for any slot */
        if (machine->is_domain[other] || state->held[KERNEL_TAG][other])
            use(machine, cpu, KERNEL_TAG, other);
}

static void change(struct machine *machine, unsigned cpu, unsigned slot, enum omission kind)
{
    machine->version[slot]++;
    for (unsigned each = 0; each < CPUS; each++) {
        if (machine->omitted != kind && (machine->omitted != OMIT_OTHER_CPUS || each == cpu))
            machine->cpus[each].tags.is_current[slot] = false;
        machine->cpus[each].must_flush |= machine->is_domain[slot];
    }
    if (kind == OMIT_NOTE_ON_MOVE)
        machine->is_domain[slot] = !machine->is_domain[slot];
    if (kind == OMIT_NOTE_ON_REUSE)
        machine->is_domain[slot] = false;
}

static struct machine simulate(enum omission omitted)
{
    struct machine machine = {.omitted = omitted, .version = {1, 1, 1, 1, 1}};
    unsigned seed = 6;

    for (int step = 0; step < 200000; step++) {
        unsigned cpu = (unsigned)rand_r(&seed) % CPUS;
        unsigned slot = 1 + (unsigned)rand_r(&seed) % (SLOTS - 1);
        unsigned action = (unsigned)rand_r(&seed) % 40;
        if (action >= OMIT_NOTE_ON_UNMAP && action <= OMIT_NOTE_ON_REUSE)
            change(&machine, cpu, slot, action);
        else
            run(&machine, cpu, slot);
    }
    return machine;
}

TEST(nothing_stale_is_ever_used_and_the_tags_are_worth_having)
{
    struct machine machine = simulate(OMIT_NOTHING);

    CHECK_EQ(machine.stale_uses, 0);
    CHECK(machine.kept > 50000);
}

TEST(the_model_catches_each_omitted_step)
{
    for (enum omission omitted = OMIT_NOTHING + 1; omitted < OMISSIONS; omitted++)
        CHECK(simulate(omitted).stale_uses > 0);
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
