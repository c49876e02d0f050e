/* Bring-up: the monitor's own address space, and the step from the kernel's into it. */
#include "backend.h"

#define CPUID_1_ECX_VMX (1u << 5)
#define CPUID_80000001_ECX_SVM (1u << 2)
#define MOST_ADDRESS_BITS 48 /* what four levels reach */

#define VECTOR_NMI 2
#define EXCEPTIONS 32
#define GDT_BYTES 2048 /* the IDT has the rest of the page */
#define CODE_DESCRIPTOR 0x00af9b000000ffff
#define DATA_DESCRIPTOR 0x00cf93000000ffff
#define INTERRUPT_GATE 0x8eul

#define SHARED_PAGES 27  /* descriptor tables, SVM's bitmaps, and the monitor's page tables */
#define PAGES_FOR_CPU 3  /* the vcpu with the stack above it, and two for the back end */
#define TABLES_FOR_CPU 2 /* to map the kernel's page for it */

/* A table at each level for each view, their list, and the monitor's own tables to map them. */
#define VIEW_PAGES (4 * MONITOR_VIEWS + 1 + 5)

struct machine machine;

enum monitor_kind monitor_kind(void)
{
    if (cpuid(0x80000001, 0).ecx & CPUID_80000001_ECX_SVM)
        return MONITOR_KIND_SVM;
    return cpuid(1, 0).ecx & CPUID_1_ECX_VMX ? MONITOR_KIND_VMX : MONITOR_KIND_NONE;
}

static unsigned address_bits(void)
{
    unsigned bits = cpuid(0x80000008, 0).eax & 0xff;

    return bits < MOST_ADDRESS_BITS ? bits : MOST_ADDRESS_BITS;
}

bool monitor_offers_views(void)
{
    return monitor_kind() == MONITOR_KIND_VMX && vmx_offers_views();
}

size_t monitor_arena_bytes(size_t cpus, size_t ram_count, const struct monitor_views *views)
{
    return PAGE *
           (SHARED_PAGES + (views->pools ? VIEW_PAGES : 0) +
            nested_pages(address_bits(), ram_count) + cpus * (PAGES_FOR_CPU + TABLES_FOR_CPU));
}

static bool map_range(struct monitor_range range, enum host_page kind)
{
    for (uint64_t page = range.start & -PAGE; page < range.end; page += PAGE)
        if (!host_map(&machine.arena, machine.host_root, page, machine.config.physical(page), kind))
            return false;
    return true;
}

#define map_object(pointer) \
    map_range((struct monitor_range){(uint64_t)(pointer), (uint64_t)((pointer) + 1)}, HOST_DATA)

static struct monitor_range physical_range(struct monitor_range range)
{
    uint64_t start = machine.config.physical(range.start);

    return (struct monitor_range){start, start + (range.end - range.start)};
}

/* With the kernel's selectors, and no interrupt stack: SVM leaves TR as the guest has it. */
static void fill_descriptor_tables(uint64_t *gdt)
{
    const struct monitor_config *config = &machine.config;
    uint64_t *idt = gdt + GDT_BYTES / 8;

    gdt[config->code_selector / 8] = CODE_DESCRIPTOR;
    gdt[config->data_selector / 8] = DATA_DESCRIPTOR;
    for (size_t vector = 0; vector < EXCEPTIONS; vector++) {
        uint64_t code = (uint64_t)(vector == VECTOR_NMI ? host_nmi : host_fault);
        idt[2 * vector] = (code & 0xffff) | (uint64_t)config->code_selector << 16 |
                          INTERRUPT_GATE << 40 | (code >> 16 & 0xffff) << 48;
        idt[2 * vector + 1] = code >> 32;
    }
    machine.gdt = (struct table_register){GDT_BYTES - 1, (uint64_t)gdt};
    machine.idt = (struct table_register){16 * EXCEPTIONS - 1, (uint64_t)idt};
}

static bool build_views(const uint64_t *nested)
{
    struct arena *arena = &machine.arena;

    machine.view_list = arena_take(arena, 1);
    for (size_t view = 0; machine.view_list && view < MONITOR_VIEWS; view++) {
        const uint64_t *root =
            nested_view(arena, nested, &machine.config.views, view, &machine.backend->format);
        if (!root)
            return false;
        machine.view_list[view] = arena_physical(arena, root);
    }
    return machine.view_list;
}

struct monitor_failure monitor_init(const struct monitor_config *config)
{
    struct arena *arena = &machine.arena;
    enum monitor_kind kind = monitor_kind();

    if (kind == MONITOR_KIND_NONE)
        return FAILURE("this CPU offers neither SVM nor VMX", 0);
    machine.config = *config;
    machine.backend = kind == MONITOR_KIND_SVM ? &svm_backend : &vmx_backend;
    *arena = (struct arena){config->arena.start, config->arena.end,
                            config->physical(config->arena.start) - config->arena.start};

    uint64_t windows = config->views.windows;
    struct nested_layout layout = {
        .hidden = {physical_range(config->code),
                   physical_range(config->data),
                   physical_range(config->arena),
                   {windows, windows ? windows + MONITOR_WINDOWS * PAGE : 0}},
        .ram = config->ram,
        .ram_count = config->ram_count,
        .address_bits = address_bits(),
    };
    const uint64_t *nested = nested_build(arena, &layout, &machine.backend->format);
    uint64_t *descriptors = arena_take(arena, 1);
    machine.host_root = arena_take(arena, 1);
    if (!nested || !descriptors || !machine.host_root || !map_range(config->code, HOST_CODE) ||
        !map_range(config->data, HOST_DATA) || !map_range(config->arena, HOST_DATA))
        return NO_MEMORY;
    machine.nested_root = arena_physical(arena, nested);
    if (windows && !build_views(nested))
        return NO_MEMORY;
    fill_descriptor_tables(descriptors);
    return machine.backend->init();
}

static void capture(struct launch_state *state, const struct registers *caller)
{
    const uint64_t *return_address = (const uint64_t *)(caller + 1);

    state->rip = *return_address;
    state->rsp = (uint64_t)(return_address + 1);
    __asm__ volatile("mov %%cr0, %0; mov %%cr3, %1; mov %%cr4, %2"
                     : "=r"(state->cr0), "=r"(state->cr3), "=r"(state->cr4));
    __asm__ volatile("sgdt %0; sidt %1; str %2"
                     : "=m"(state->gdt), "=m"(state->idt), "=m"(state->task));
}

static void load_tables(const struct table_register *gdt, const struct table_register *idt)
{
    __asm__ volatile("lgdt %0; lidt %1" : : "m"(*gdt), "m"(*idt) : "memory");
}

struct monitor_failure launch_from(const struct monitor_cpu *cpu, const struct registers *caller)
{
    struct vcpu *vcpu = arena_take(&machine.arena, PAGES_FOR_CPU);

    if (!vcpu || !map_object(cpu->mode) || !map_object(cpu->entries) || !map_object(cpu->counts))
        return NO_MEMORY;
    vcpu->control = (char *)vcpu + PAGE;
    vcpu->policy.kernel = *cpu;
    vcpu->registers = *caller;
    vcpu->registers.rax = vcpu->registers.rdx = 0; /* the guest starts by returning SUCCESS */
    capture(&vcpu->launch, caller);

    struct monitor_failure failure = machine.backend->enable(vcpu);
    if (failure.what)
        return failure;
    machine.backend->reset(vcpu, vcpu->launch.rip);
    load_tables(&machine.gdt, &machine.idt);
    failure = run_guest_on(vcpu, arena_physical(&machine.arena, machine.host_root), vcpu->control);
    machine.backend->disable(vcpu);
    load_tables(&vcpu->launch.gdt, &vcpu->launch.idt);
    return failure;
}
