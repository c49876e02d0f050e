/* The only ELF that the kernel reads, and as much a part of the boot image as the kernel is. */
#include <arch/clock.h>
#include <arch/multiboot.h>
#include <arch/power.h>
#include <domain/process_life.h>
#include <init/first_process.h>
#include <lib/options.h>
#include <object/cap_group.h>

#define PT_LOAD 1
#define PF_X 1
#define PF_W 2

struct elf_header {
    char magic[4];
    uint8_t unused[20];
    uint64_t entry;
    uint64_t segments_offset;
    uint8_t more_unused[16];
    uint16_t segment_count;
};

struct elf_segment {
    uint32_t type;
    uint32_t flags;
    uint64_t offset;
    uint64_t address;
    uint64_t physical_address;
    uint64_t file_size;
    uint64_t memory_size;
    uint64_t alignment;
};

static void require(bool holds)
{
    if (!holds)
        panic("cannot start procmgr: it is malformed, or there is too little memory");
}

static void read_module(void *to, const void *source, size_t offset, size_t size)
{
    memcpy(to, (const char *)source + offset, size);
}

static void load_segment(struct cap_group *group, const char *file,
                         const struct elf_segment *segment)
{
    size_t slack = segment->address % PAGE_BYTES;
    uintptr_t start = group->base + SLOT_IMAGE + segment->address - slack;
    uint32_t flags =
        VM_READ | (segment->flags & PF_W ? VM_WRITE : 0) | (segment->flags & PF_X ? VM_EXECUTE : 0);
    struct load_request load = {start, file + segment->offset - slack, segment->file_size + slack,
                                flags};
    size_t loaded = ALIGN_UP(load.size, PAGE_BYTES);
    size_t whole = segment->memory_size + slack;

    require(segment->offset >= slack);
    require(!load.size || vmspace_load(group->vmspace, &load, read_module) == 0);
    if (whole > loaded) {
        struct map_request zeros = {start + loaded, whole - loaded, .flags = flags & ~VM_EXECUTE};
        require(vmspace_map(group->vmspace, &zeros, NULL) > 0);
    }
}

/* Gives the entry point. */
static uintptr_t load_program(struct cap_group *group, const struct range *module)
{
    const char *file = virtual_of(module->start);
    const struct elf_header *header = (const void *)file;
    size_t size = module->end - module->start;

    require(size >= sizeof(*header) && !memcmp(header->magic, "\177ELF", 4));
    require(header->segments_offset <= size &&
            header->segment_count * sizeof(struct elf_segment) <= size - header->segments_offset);
    const struct elf_segment *segments = (const void *)(file + header->segments_offset);
    for (size_t i = 0; i < header->segment_count; i++) {
        if (segments[i].type != PT_LOAD)
            continue;
        require(segments[i].offset <= size && segments[i].file_size <= size - segments[i].offset);
        load_segment(group, file, &segments[i]);
    }
    return group->base + SLOT_IMAGE + header->entry;
}

static void give_archive(struct cap_group *group, const struct range *module)
{
    uint64_t end = ALIGN_UP(module->end, PAGE_BYTES);
    struct pmo *pmo = pmo_create_fixed(account_of(group), module->start, end - module->start);

    memset(virtual_of(module->end), 0, end - module->end);
    require(pmo && cap_install(&group->caps, pmo, RIGHT_READ) >= 0);
}

static void describe_machine(struct process_page *page)
{
    page->clock_unit = CLOCK_CYCLES;
    if (boot_option_is("clock=icount"))
        page->clock_unit = CLOCK_INSTRUCTIONS;
    if (boot_option_is("clock=emulated"))
        page->clock_unit = CLOCK_EMULATED_TICKS;
    page->is_tracing = boot_option_is("trace=on");
    page->boot_ticks = clock.boot_ticks;
    page->ns_per_tick_q32 = clock.ns_per_tick_q32;
    page->boot_unix_seconds = clock.boot_unix_seconds;
    for (size_t i = 1; i < boot_info.module_count; i++)
        page->archive_bytes[page->archive_count++] =
            boot_info.modules[i].end - boot_info.modules[i].start;
    memcpy(page->boot_options, boot_options, sizeof(boot_options));
}

void first_process_start(void)
{
    struct cap_group *group;

    describe_machine(&process_page_model);
    require(cap_group_create("procmgr", KERNEL_ACCOUNT, RIGHTS_ALL, &group) == 0);
    for (size_t i = 1; i < boot_info.module_count; i++)
        give_archive(group, &boot_info.modules[i]);
    uintptr_t entry = load_program(group, &boot_info.modules[0]);
    require(cap_group_start(group, entry, 0, PLACEMENT_USER) == 0);
}
