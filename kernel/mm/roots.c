#include <arch/power.h>
#include <mm/frame.h>
#include <mm/page_table.h>
#include <mm/roots.h>
#include <mm/space.h>

#define KERNEL_READ (PTE_LEAF | PTE_USER | PTE_NO_EXECUTE)
#define KERNEL_WRITE (KERNEL_READ | PTE_WRITE)
#define KERNEL_CODE (PTE_LEAF | PTE_USER)
#define SUPERVISOR_READ (PTE_LEAF | PTE_NO_EXECUTE)
#define SUPERVISOR_WRITE (SUPERVISOR_READ | PTE_WRITE)
#define SUPERVISOR_CODE PTE_LEAF

#define TOP_INDEX 511

extern const char in_page[], landing_page[], out_page[];

static PAGE_ALIGNED uint64_t shared_kernel_root[TABLE_ENTRIES];
static PAGE_ALIGNED uint64_t shared_user_root[TABLE_ENTRIES];

static void *boot_page(void)
{
    void *page = frame_alloc(KERNEL_ACCOUNT, 0);

    if (!page)
        panic("not enough memory to boot");
    return page;
}

static uint64_t *boot_entry(uint64_t *root, uintptr_t address, int level)
{
    if (!account_allows(KERNEL_ACCOUNT, RESOURCE_FRAMES, LEVEL_ROOT))
        panic("not enough memory to boot");
    return table_make(root, LEVEL_ROOT, address, level, KERNEL_ACCOUNT, &(size_t){0});
}

static void map(uint64_t *root, uintptr_t address, uint64_t physical, uint64_t flags)
{
    *boot_entry(root, address, LEVEL_PAGE) = physical | flags;
}

static void map_image(const char *start, const char *end, uint64_t flags)
{
    for (const char *page = start; page < end; page += PAGE_BYTES)
        map(shared_kernel_root, (uintptr_t)page, image_physical(page), flags);
}

static void map_shared(uint64_t memory_end)
{
    for (uint64_t at = 0; at < memory_end; at += LARGE_PAGE_BYTES)
        *boot_entry(shared_kernel_root, DIRECT_MAP + at, LEVEL_LARGE) =
            at | KERNEL_WRITE | PTE_LARGE;
    map_image(text_start, text_end, KERNEL_CODE);
    map_image(init_text_start, init_text_end, KERNEL_CODE);
    map_image(init_text_end, data_start, KERNEL_READ);
    map_image(data_start, image_end, KERNEL_WRITE);

    map(shared_user_root, FIXED_IDT, image_physical(user_idt), SUPERVISOR_READ);
    map(shared_user_root, FIXED_GDT, image_physical(gdt), SUPERVISOR_READ);
    map(shared_user_root, FIXED_OUT, image_physical(out_page), SUPERVISOR_CODE);
}

/* The top entry leads to both the image, which is shared, and the fixed pages, which are not. */
static uint64_t *new_kernel_root(void)
{
    uint64_t *root = boot_page();

    memcpy(root, shared_kernel_root, TOP_INDEX * sizeof(*root));
    *boot_entry(root, KERNEL_BASE, LEVEL_SLOT) =
        *boot_entry(shared_kernel_root, KERNEL_BASE, LEVEL_SLOT);
    return root;
}

struct cpu *roots_add_cpu(void)
{
    struct cpu *cpu = boot_page();
    struct entry_page *entry = boot_page();
    uint64_t *root = new_kernel_root();
    uint64_t out_table = physical_of(boot_entry(root, FIXED_OUT, LEVEL_PAGE));
    uintptr_t block = FIXED_BLOCKS + (uintptr_t)cpu_count * BLOCK_BYTES;

    *cpu = (struct cpu){
        .mode = MODE_KERNEL,
        .flags = CPU_MUST_LOOK,
        .out_entry = image_physical(out_page) | SUPERVISOR_CODE,
        .out_entry_alias = block + BLOCK_OUT_TABLE,
        .block = block,
        .index = boot_page(),
        .timer_due = DEADLINE_NEVER,
        .self = cpu,
        .is_quiet = true,
        .number = cpu_count,
        .root = root,
    };
    entry->kernel_root = physical_of(root);
    cpu_describe(cpu->number, entry);

    map(root, FIXED_IDT, image_physical(kernel_idt), SUPERVISOR_READ);
    map(root, FIXED_GDT, image_physical(gdt), SUPERVISOR_READ);
    map(root, FIXED_INDEX, physical_of(cpu->index), SUPERVISOR_READ);
    map(root, FIXED_TRAP_STACK, physical_of(boot_page()), SUPERVISOR_WRITE);
    map(root, FIXED_CPU, physical_of(cpu), KERNEL_WRITE);
    map(root, FIXED_ENTRY, physical_of(entry), KERNEL_WRITE);
    map(root, FIXED_OUT_TABLE, out_table, KERNEL_WRITE);
    for (uintptr_t page = FIXED_STACK; page < FIXED_STACK_TOP; page += PAGE_BYTES)
        map(root, page, physical_of(boot_page()), KERNEL_WRITE);
    map(root, block + BLOCK_ENTRY, image_physical(&kernel_tss), SUPERVISOR_READ);
    /* The one IDT of the user root tables sends every CPU through the first block's code. */
    map(root, FIXED_BLOCKS + BLOCK_LANDING, image_physical(landing_page), KERNEL_CODE);
    map(root, block + BLOCK_LANDING, image_physical(landing_page), KERNEL_CODE);

    map(shared_user_root, block + BLOCK_ENTRY, physical_of(entry), SUPERVISOR_WRITE);
    map(shared_user_root, block + BLOCK_OUT_TABLE, out_table, SUPERVISOR_WRITE);
    map(shared_user_root, block + BLOCK_IN, image_physical(in_page), SUPERVISOR_CODE);

    cpus[cpu_count++] = cpu;
    return cpu;
}

void roots_init(uint64_t memory_end)
{
    map_shared(memory_end);
    boot_load_root(physical_of(roots_add_cpu()->root));
}

void roots_map_device(uintptr_t address, uint64_t physical)
{
    map(this_cpu->root, address, physical, KERNEL_WRITE | PTE_UNCACHED);
}

void roots_seal(void)
{
    space_changed(KERNEL_SPACE);
    for (const char *page = init_text_start; page < init_text_end; page += PAGE_BYTES)
        *boot_entry(shared_kernel_root, (uintptr_t)page, LEVEL_PAGE) = 0;
}

void roots_fill_user(uint64_t *root)
{
    root[TOP_INDEX] = shared_user_root[TOP_INDEX];
}
