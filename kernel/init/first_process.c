/* Starts procmgr, which is as much a part of the boot image as the kernel is. */
#include <arch/clock.h>
#include <arch/multiboot.h>
#include <arch/power.h>
#include <init/init.h>
#include <lib/options.h>
#include <object/cap_group.h>
#include <process/process.h>

/* The head of the first module, which tools/chcore_tools/binaries/flat.py has laid out. */
struct flat_program {
    uint64_t entry;
    struct piece {
        uint32_t address; /* in the image */
        uint32_t size;    /* 0 ends the list */
        uint32_t offset;  /* in the module, or 0 for zeros */
        uint32_t flags;
    } pieces[];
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

/* Gives the entry point. */
static uintptr_t load_program(struct cap_group *group, const struct range *module)
{
    const char *file = virtual_of(module->start);
    const struct flat_program *program = (const void *)file;
    uintptr_t image = group->base + SLOT_IMAGE;

    require(program->entry < SLOT_IMAGE_END);
    for (const struct piece *at = program->pieces; at->size; at++) {
        struct load_request bytes = {image + at->address, file + at->offset, at->size, at->flags};
        struct map_request zeros = {bytes.address, at->size, .flags = at->flags};

        require(!at->offset || module->start + at->offset + at->size <= module->end);
        require(at->offset ? vmspace_load(group->vmspace, &bytes, read_module) == 0
                           : vmspace_map(group->vmspace, &zeros, NULL) > 0);
    }
    return image + program->entry;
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
    page->clock_unit = boot_option_is("clock=icount")     ? CLOCK_INSTRUCTIONS
                       : boot_option_is("clock=emulated") ? CLOCK_EMULATED_TICKS
                                                          : CLOCK_CYCLES;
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
