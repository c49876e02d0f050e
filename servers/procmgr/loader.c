#include "loader.h"

#include <string.h>

#include <chcore/start.h>

#include "report.h"

/* With unmapped pages between it and the largest image. */
#define START_BLOCK_AT (SLOT_IMAGE_END - 2 * START_BLOCK_MAX)

long loader_copy(cap_t vmspace, uintptr_t address, const uint8_t *bytes, size_t size,
                 uint32_t flags)
{
    for (size_t done = 0; done < size; done += VMSPACE_LOAD_MAX) {
        struct load_request request = {
            .address = address + done,
            .source = bytes + done,
            .size = size - done < VMSPACE_LOAD_MAX ? size - done : VMSPACE_LOAD_MAX,
            .flags = flags,
        };
        long result = usys_vmspace_load(vmspace, &request);
        if (result < 0)
            return result;
    }
    return 0;
}

/* The bytes of the file that a segment puts at `address` and after it. */
static struct span bytes_from(struct span file, const struct elf_segment *segment, uint64_t address)
{
    return (struct span){file.bytes + (segment->offset + address - segment->address),
                         segment->address + segment->file_size - address};
}

/* The segment of code that has the page at this offset in the slot, or NULL. */
static const struct elf_segment *code_with(const struct elf_program *program, uint64_t page)
{
    for (size_t i = 0; i < program->segment_count && page % PAGE_BYTES == 0; i++) {
        const struct elf_segment *segment = &program->segments[i];
        if (segment->executable && page >= SLOT_IMAGE + page_floor(segment->address) &&
            page < SLOT_IMAGE + segment->address + segment->file_size)
            return segment;
    }
    return NULL;
}

/* The rewriter may replace pages of code and add some above the image. Data is out of its reach. */
static bool changes_are_valid(const struct rewriter_desk *changes,
                              const struct elf_program *program)
{
    const struct elf_segment *last = &program->segments[program->segment_count - 1];
    uint64_t address = changes->trampoline_address;
    uint32_t previous = 0;

    if (changes->page_count > MAX_TWINS || changes->trampoline_bytes > sizeof(changes->trampolines))
        return false;
    for (uint32_t i = 0; i < changes->page_count; i++) {
        uint32_t page = changes->pages[i].notes.page;
        if (page <= previous || !code_with(program, page))
            return false;
        previous = page;
    }
    return !changes->trampoline_bytes || (address >= last->address + last->memory_size &&
                                          address <= ELF_IMAGE_LIMIT - changes->trampoline_bytes);
}

/* Loads what the file has of a segment, but takes the pages that the rewriter changed from it. */
static long load_contents(cap_t vmspace, uintptr_t image, const struct load_order *order,
                          const struct elf_segment *segment, uint32_t flags)
{
    uint64_t at = page_floor(segment->address);
    uint64_t end = segment->address + segment->file_size;
    long result = 0;

    for (uint32_t i = 0; order->changes && i < order->changes->page_count && result >= 0; i++) {
        const struct code_twin *changed = &order->changes->pages[i];
        uint64_t page = changed->notes.page - SLOT_IMAGE;
        if (page < at || page >= end)
            continue;
        result = loader_copy(vmspace, image + at, bytes_from(order->file, segment, at).bytes,
                             page - at, flags);
        if (result >= 0)
            result = loader_copy(vmspace, image + page, changed->bytes, PAGE_BYTES, flags);
        at = page + PAGE_BYTES;
    }
    if (result < 0 || at >= end)
        return result;
    return loader_copy(vmspace, image + at, bytes_from(order->file, segment, at).bytes, end - at,
                       flags);
}

static long load_segment(cap_t vmspace, uintptr_t image, const struct load_order *order,
                         const struct elf_segment *segment)
{
    uint32_t flags =
        VM_READ | (segment->writable ? VM_WRITE : 0) | (segment->executable ? VM_EXECUTE : 0);
    uint64_t zeros = page_floor(segment->address);
    uint64_t end = page_ceiling(segment->address + segment->memory_size);

    if (segment->file_size) {
        long result = load_contents(vmspace, image, order, segment, flags);
        if (result < 0)
            return result;
        zeros = page_ceiling(segment->address + segment->file_size);
    }
    if (zeros == end)
        return 0;
    struct map_request request = {
        .address = image + zeros, .size = end - zeros, .pmo = PMO_ANONYMOUS, .flags = flags};
    return usys_vmspace_map(vmspace, &request);
}

static long fill_memory(const struct load_order *order, const struct elf_program *program,
                        cap_t group, uintptr_t slot)
{
    long result = usys_cap_group_vmspace(group);
    if (result < 0)
        return result;
    cap_t vmspace = (cap_t)result;

    result = loader_copy(vmspace, slot + START_BLOCK_AT, order->start_block,
                         order->start_block_size, VM_READ);
    for (size_t i = 0; i < program->segment_count && result >= 0; i++)
        result = load_segment(vmspace, slot + SLOT_IMAGE, order, &program->segments[i]);
    if (result >= 0 && order->changes)
        result = loader_copy(vmspace, slot + SLOT_IMAGE + order->changes->trampoline_address,
                             order->changes->trampolines, order->changes->trampoline_bytes,
                             VM_READ | VM_EXECUTE);
    usys_cap_close(vmspace);
    return result;
}

/* What runs in ring 3 comes from the file alone, whatever the rewriter has said. */
static long add_twins(const struct load_order *order, const struct elf_program *program,
                      cap_t group)
{
    long result = 0;

    for (uint32_t i = 0; order->changes && i < order->changes->page_count && result >= 0; i++) {
        struct code_twin twin = {.notes = order->changes->pages[i].notes};
        struct span own = bytes_from(order->file, code_with(program, twin.notes.page),
                                     twin.notes.page - SLOT_IMAGE);

        memcpy(twin.bytes, own.bytes, own.size < PAGE_BYTES ? own.size : PAGE_BYTES);
        result = usys_cap_group_twin(group, &twin);
    }
    return result;
}

/* In the order that <chcore/start.h> promises. */
static long give_capabilities(cap_t group)
{
    long result = usys_cap_copy(group, CAP_SELF, RIGHT_CONNECT);

    for (uint32_t i = 0; i < process_page()->archive_count && result >= 0; i++)
        result = usys_cap_copy(group, boot_archive_cap(i), RIGHT_READ);
    return result;
}

static long fill(const struct load_order *order, const struct elf_program *program,
                 struct loaded *loaded)
{
    struct process_info info = {0};
    long result = usys_cap_group_info(loaded->group, &info);

    if (result < 0)
        return result;
    loaded->pid = info.pid;
    loaded->entry = info.slot + SLOT_IMAGE + program->entry;
    loaded->start_block = order->start_block ? info.slot + START_BLOCK_AT : 0;
    result = fill_memory(order, program, loaded->group, info.slot);
    if (result >= 0)
        result = add_twins(order, program, loaded->group);
    return result < 0 || !order->start_block ? result : give_capabilities(loaded->group);
}

long loader_load(const struct load_order *order, struct loaded *loaded, struct refusal *why)
{
    struct elf_program program;

    if (!elf_check(order->file, &program))
        return refuse(why, -ENOEXEC, "%s", program.reason);
    if (order->changes && !changes_are_valid(order->changes, &program))
        return refuse(why, -ENOEXEC, "its answer does not fit the program");

    size_t length = strlen(order->name);
    long result = order->job.leader ? usys_cap_group_create(order->name, length, order->on_death)
                                    : usys_cap_group_create_job(order->name, length,
                                                                order->on_death, order->job.rank);
    if (result == -EAGAIN || result == -ENOSPC)
        return refuse(why, -EAGAIN, "too many processes; the rest of the %d are kept for others",
                      MAX_PROCESSES);
    if (result >= 0) {
        loaded->group = (cap_t)result;
        result = fill(order, &program, loaded);
        if (result >= 0)
            return 0;
        loader_discard(loaded);
    }
    return refuse_plainly(why, result);
}

long loader_fork(const struct load_order *order, struct loaded *loaded)
{
    struct process_info info = {0};
    long result = usys_cap_group_create(order->name, strlen(order->name), order->on_death);

    if (result < 0)
        return result;
    loaded->group = (cap_t)result;
    usys_cap_group_info(loaded->group, &info);
    loaded->pid = info.pid;
    result = give_capabilities(loaded->group);
    if (result >= 0)
        result = usys_cap_group_fork(loaded->group);
    if (result < 0)
        loader_discard(loaded);
    return result;
}

void loader_discard(const struct loaded *loaded)
{
    usys_cap_group_kill(loaded->group, 0);
    usys_cap_close(loaded->group);
}
