#include "sandbox.h"

#include <string.h>

#include <chcore/clock.h>
#include <chcore/lock.h>

#include "program.h"
#include "report.h"

#define MIB (1UL << 20)
#define MOST_PADDING (4 * MIB + PAGE_BYTES) /* see rewriter/output.c */
#define DESK_BYTES page_ceiling(sizeof(struct rewriter_desk))
#define CHECK_EVERY_NS (50 * NS_PER_MS)

/* A byte of code takes about 40 instructions, and unusual code many times that. This allows for an
 * emulator on a busy host. */
#define NS_PER_CODE_BYTE 100000

struct budget {
    size_t heap_bytes;
    size_t resident_bytes; /* with its image, its stack, the file and the desk */
    uint64_t cpu_ns;
};

/* The heap holds several copies of the code, and the output, which is padded to the image's size.
 */
static struct budget budget_for(struct span file)
{
    struct elf_program program;
    size_t code = 0;
    size_t image = 0;

    elf_check(file, &program);
    for (size_t i = 0; i < program.segment_count; i++) {
        const struct elf_segment *segment = &program.segments[i];
        code += segment->executable ? segment->file_size : 0;
        image = segment->address + segment->memory_size;
    }
    size_t padded = image > file.size && image - file.size <= MOST_PADDING ? image : file.size;
    size_t heap = page_ceiling(MIB + padded + 8 * code);
    return (struct budget){heap, heap + file.size + 16 * MIB,
                           NS_PER_SECOND + code * NS_PER_CODE_BYTE};
}

static long map(cap_t vmspace, uintptr_t address, size_t size, cap_t pmo)
{
    struct map_request request = {
        .address = address, .size = size, .pmo = pmo, .flags = VM_READ | VM_WRITE};

    return usys_vmspace_map(vmspace, &request);
}

static long furnish(cap_t group, struct span file, cap_t desk, size_t heap_bytes)
{
    struct process_info info = {0};
    long result = usys_cap_group_info(group, &info);

    if (result >= 0)
        result = usys_cap_group_vmspace(group);
    if (result < 0)
        return result;
    cap_t vmspace = (cap_t)result;

    result = map(vmspace, info.slot + REWRITER_DESK, DESK_BYTES, desk);
    if (result >= 0)
        result = map(vmspace, info.slot + REWRITER_HEAP, heap_bytes, PMO_ANONYMOUS);
    if (result >= 0)
        result = loader_copy(vmspace, info.slot + REWRITER_FILE, file.bytes, file.size, VM_READ);
    usys_cap_close(vmspace);
    return result < 0 ? result : usys_cap_group_permit(group, 0);
}

/* CPU time is counted, so that a busy machine does not cost a program its domain. */
static long supervise(cap_t group, cap_t death, const struct budget *budget, struct refusal *why)
{
    for (;;) {
        struct process_info info = {0};
        long result = usys_notification_wait(death, deadline_after(CHECK_EVERY_NS));

        if (result >= 0 || result == -ETIMEDOUT)
            result = usys_cap_group_info(group, &info);
        if (result < 0)
            return refuse_plainly(why, result);
        if (info.state == PROCESS_DEAD && info.exit_status)
            return refuse(why, -ENOEXEC, "it ended with status %d", (int)info.exit_status);
        if (info.state == PROCESS_DEAD)
            return 0;
        if (info.cpu_ns > budget->cpu_ns)
            return refuse(why, -ENOEXEC, "it ran out of time");
        if (info.resident_bytes > budget->resident_bytes)
            return refuse(why, -ENOEXEC, "it took too much memory");
    }
}

static long run(const struct load_order *order, cap_t desk, const struct budget *budget,
                struct refusal *why)
{
    struct load_order own = *order;
    struct program rewriter;
    struct loaded loaded;
    long result = program_find(&rewriter, REWRITER_PATH, why);

    if (result < 0)
        return result;
    own.file = rewriter.file;
    own.name = "rewriter";
    own.start_block = NULL;
    own.start_block_size = 0;
    own.on_death = (cap_t)usys_notification_create();
    if (own.on_death < 0)
        return refuse_plainly(why, own.on_death);

    result = loader_load(&own, &loaded, why);
    if (result >= 0) {
        result = furnish(loaded.group, order->file, desk, budget->heap_bytes);
        if (result >= 0)
            result = usys_cap_group_start(loaded.group, loaded.entry, 0, PLACEMENT_USER);
        result = result < 0 ? refuse_plainly(why, result)
                            : supervise(loaded.group, own.on_death, budget, why);
        loader_discard(&loaded);
    }
    usys_cap_close(own.on_death);
    return result;
}

/* The desk is procmgr's memory, so a job could otherwise take any amount by spawning. */
static long charge_client(const struct load_order *order, long bytes)
{
    return order->client ? usys_ipc_charge_memory(badge_endpoint(order->client), bytes) : 0;
}

const struct rewriter_desk *sandbox_rewrite(const struct load_order *order, struct refusal *why)
{
    struct budget budget = budget_for(order->file);
    long result = charge_client(order, (long)DESK_BYTES);

    if (result < 0) {
        refuse_plainly(why, result);
        return NULL;
    }
    cap_t pmo = (cap_t)usys_pmo_create(DESK_BYTES);
    long address = pmo < 0 ? pmo : map(CAP_SELF_VMSPACE, 0, DESK_BYTES, pmo);
    struct rewriter_desk *desk = address < 0 ? NULL : (struct rewriter_desk *)address;

    if (desk) {
        desk->file_bytes = order->file.size;
        desk->heap_bytes = budget.heap_bytes;
    }
    result = desk ? run(order, pmo, &budget, why) : refuse_plainly(why, address);
    if (pmo >= 0)
        usys_cap_close(pmo);
    if (result >= 0)
        return desk;
    sandbox_free(order, desk);
    return NULL;
}

void sandbox_free(const struct load_order *order, const struct rewriter_desk *desk)
{
    if (desk)
        usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)desk, DESK_BYTES);
    charge_client(order, -(long)DESK_BYTES);
}
