#include "loader.h"

#include <string.h>

#include <chcore/start.h>

#include "report.h"

/* With unmapped pages between it and the largest image. */
#define START_BLOCK_AT (SLOT_IMAGE_END - 2 * START_BLOCK_MAX)

static long copy_in(cap_t vmspace, uintptr_t address, const uint8_t *bytes, size_t size,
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

static long load_segment(cap_t vmspace, uintptr_t image, struct elf_file file,
                         const struct elf_segment *segment)
{
    uint32_t flags =
        VM_READ | (segment->writable ? VM_WRITE : 0) | (segment->executable ? VM_EXECUTE : 0);
    uint64_t zeros = page_floor(segment->address);
    uint64_t end = page_ceiling(segment->address + segment->memory_size);

    if (segment->file_size) {
        uint64_t lead = segment->address % PAGE_BYTES;
        long result =
            copy_in(vmspace, image + segment->address - lead, file.bytes + segment->offset - lead,
                    lead + segment->file_size, flags);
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

    result = copy_in(vmspace, slot + START_BLOCK_AT, order->start_block, order->start_block_size,
                     VM_READ);
    for (size_t i = 0; i < program->segment_count && result >= 0; i++)
        result = load_segment(vmspace, slot + SLOT_IMAGE, order->file, &program->segments[i]);
    usys_cap_close(vmspace);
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
    loaded->start_block = info.slot + START_BLOCK_AT;
    result = fill_memory(order, program, loaded->group, info.slot);
    return result < 0 ? result : give_capabilities(loaded->group);
}

long loader_load(const struct load_order *order, struct loaded *loaded, struct refusal *why)
{
    struct elf_program program;

    if (!elf_check(order->file, &program))
        return refuse(why, -ENOEXEC, "%s", program.reason);

    long result = usys_cap_group_create(order->name, strlen(order->name), order->on_death);
    if (result == -EAGAIN || result == -ENOSPC)
        return refuse(why, -EAGAIN, "the limit of %d processes is reached", MAX_PROCESSES);
    if (result >= 0) {
        loaded->group = (cap_t)result;
        result = fill(order, &program, loaded);
        if (result >= 0)
            return 0;
        loader_discard(loaded);
    }
    return refuse_plainly(why, result);
}

void loader_discard(const struct loaded *loaded)
{
    usys_cap_group_kill(loaded->group, 0);
    usys_cap_close(loaded->group);
}
