/* The tags are those of the Multiboot2 specification, section 3.6. */
#include <arch/address.h>
#include <arch/multiboot.h>
#include <arch/power.h>
#include <lib/options.h>

#define TAG_END 0
#define TAG_COMMAND_LINE 1
#define TAG_MODULE 3
#define TAG_MEMORY_MAP 6
#define TAG_ACPI_OLD 14
#define TAG_ACPI_NEW 15
#define MEMORY_AVAILABLE 1
#define MEMORY_ACPI 3
#define MEMORY_ACPI_NVS 4
#define VIDEO_MEMORY 0xa0000
#define LOW_MEMORY_END 0x100000

struct tag {
    uint32_t type;
    uint32_t size;
    uint32_t words[];
};

struct memory_entry {
    uint64_t start;
    uint64_t size;
    uint32_t type;
};

struct boot_info boot_info;

static void add_free(uint64_t start, uint64_t end)
{
    if (start < end && boot_info.free_count < MAX_RANGES)
        boot_info.free[boot_info.free_count++] = (struct range){start, end};
}

static void reserve(uint64_t start, uint64_t end)
{
    end = ALIGN_UP(end, PAGE_BYTES);
    for (size_t i = 0; i < boot_info.free_count; i++) {
        struct range *range = &boot_info.free[i];
        if (start >= range->end || end <= range->start)
            continue;
        add_free(end, range->end);
        range->end = MAX(start, range->start);
    }
}

/* When there is no room, the last range grows: it must cover too much, never too little. */
static void add_listed(uint64_t start, uint64_t end)
{
    struct range *last = &boot_info.listed[MAX_RANGES - 1];

    if (boot_info.listed_count < MAX_RANGES)
        boot_info.listed[boot_info.listed_count++] = (struct range){start, end};
    else
        *last = (struct range){MIN(last->start, start), MAX(last->end, end)};
}

static void add_ram(uint64_t start, uint64_t end)
{
    size_t count = boot_info.ram_count;

    boot_info.memory_end = MAX(boot_info.memory_end, end);
    start = ALIGN_DOWN(start, PAGE_BYTES);
    end = ALIGN_UP(end, PAGE_BYTES);
    if (count && boot_info.ram[count - 1].end == start)
        boot_info.ram[count - 1].end = end;
    else if (count < MAX_RANGES)
        boot_info.ram[boot_info.ram_count++] = (struct range){start, end};
}

static void read_memory_map(const struct tag *tag)
{
    for (size_t at = sizeof(*tag) + 8; at < tag->size; at += tag->words[0]) {
        const struct memory_entry *entry = (const void *)((const char *)tag + at);
        uint64_t end = entry->start + entry->size;
        add_listed(entry->start, end);
        if (entry->type == MEMORY_AVAILABLE)
            add_free(ALIGN_UP(entry->start, PAGE_BYTES), ALIGN_DOWN(end, PAGE_BYTES));
        if (entry->type == MEMORY_AVAILABLE || entry->type == MEMORY_ACPI ||
            entry->type == MEMORY_ACPI_NVS)
            add_ram(entry->start, end);
    }
}

static const char *read_tag(const struct tag *tag)
{
    size_t size = tag->size - sizeof(*tag);

    if (tag->type == TAG_COMMAND_LINE) {
        format_text(boot_options, sizeof(boot_options), "%s", (const char *)tag->words);
        if (size > sizeof(boot_options))
            return "the boot options are longer than 1023 bytes";
    } else if (tag->type == TAG_MODULE) {
        if (boot_info.module_count == MAX_MODULES)
            return "there are more than four boot archives";
        boot_info.modules[boot_info.module_count++] = (struct range){tag->words[0], tag->words[1]};
    } else if (tag->type == TAG_MEMORY_MAP) {
        read_memory_map(tag);
    } else if (tag->type == TAG_ACPI_NEW || (tag->type == TAG_ACPI_OLD && !boot_info.rsdp[0])) {
        memcpy(boot_info.rsdp, tag->words, MIN(size, sizeof(boot_info.rsdp)));
    }
    return NULL;
}

static void set_low_memory_aside(void)
{
    reserve(0, PAGE_BYTES);
    for (size_t i = 0; i < boot_info.free_count; i++)
        if (boot_info.free[i].start < MIN(boot_info.free[i].end, VIDEO_MEMORY))
            boot_info.low_page = boot_info.free[i].start;
    reserve(0, LOW_MEMORY_END);
}

const char *multiboot_read(const void *information)
{
    const char *problem = NULL;

    for (const struct tag *tag = (const void *)((const char *)information + 8);
         tag->type != TAG_END; tag = (const void *)((const char *)tag + ALIGN_UP(tag->size, 8))) {
        const char *found = read_tag(tag);
        problem = problem ? problem : found;
    }
    reserve(image_physical(image_start), image_physical(image_end));
    for (size_t i = 0; i < boot_info.module_count; i++)
        reserve(boot_info.modules[i].start, boot_info.modules[i].end);
    set_low_memory_aside();
    if (!boot_info.module_count)
        return "the boot loader gave no program to start";
    return boot_info.rsdp[0] ? problem : "the boot loader found no ACPI tables";
}

uint64_t multiboot_claim(size_t size, uint64_t limit)
{
    for (size_t i = 0; i < boot_info.free_count; i++) {
        struct range *range = &boot_info.free[i];
        if (range->start + size <= MIN(range->end, limit)) {
            range->start += size;
            return range->start - size;
        }
    }
    panic("not enough memory to boot");
}
