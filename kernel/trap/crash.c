#include <arch/log.h>
#include <domain/confine.h>
#include <domain/placement.h>
#include <domain/process_life.h>
#include <ipc/unwind.h>
#include <object/area.h>
#include <object/trace.h>
#include <object/user_memory.h>
#include <trap/crash.h>

static void follow_frames(struct cap_group *group, const struct trap_frame *frame)
{
    struct {
        uintptr_t next;
        uintptr_t return_address;
    } link = {frame->rbp, frame->iret.rip};

    for (size_t i = 0; i < CRASH_FRAMES; i++) {
        group->crash.frames[i] = link.return_address;
        if (copy_in(group, &link, (const void *)link.next, sizeof(link)) ||
            !vmspace_is_code(group->vmspace, link.return_address))
            break;
    }
}

void crash_at(struct cap_group *group, int status, uintptr_t address, const char *format, ...)
{
    const struct trap_frame *frame = &this_cpu->thread->frame;
    char placement[24] = "user";
    va_list arguments;

    va_start(arguments, format);
    format_list(group->crash.reason, sizeof(group->crash.reason), format, arguments);
    va_end(arguments);
    if (group->key)
        format_text(placement, sizeof(placement), "kernel, key %u", group->key);
    log_report("%s (pid %u, placed %s) crashed at 0x%lx: %s", group->name, group->pid, placement,
               frame->iret.rip, group->crash.reason);
    trace(TRACE_FAULT, group, true, address, frame->iret.rip);
    follow_frames(group, frame);
    cap_group_kill(group, status);
}

void crash_overdrawn(struct cap_group *home)
{
    home->is_overdrawn = false;
    if (!cap_group_is_alive(home))
        return;
    format_text(home->crash.reason, sizeof(home->crash.reason),
                "out of memory in a call to a server");
    log_report("%s (pid %u) was ended: %s", home->name, home->pid, home->crash.reason);
    cap_group_kill(home, STATUS_KILLED);
}

void crash_on_exception(struct cap_group *group)
{
    static const struct {
        const char *name;
        int status;
    } known[VECTOR_TIMER] = {
        [0] = {"division error", STATUS_ARITHMETIC},
        [3] = {"breakpoint", STATUS_TRAP},
        [6] = {"invalid instruction", STATUS_ILLEGAL},
        [12] = {"stack fault", STATUS_MEMORY},
        [13] = {"general-protection fault", STATUS_MEMORY},
        [16] = {"x87 floating-point exception", STATUS_ARITHMETIC},
        [19] = {"SSE floating-point exception", STATUS_ARITHMETIC},
    };
    uint64_t vector = this_cpu->thread->frame.vector;
    const char *deed = confine_refusal(vector, this_cpu->thread->frame.error);

    if (deed)
        crash(group, STATUS_ILLEGAL, "the monitor refused %s", deed);
    else if (known[vector].name)
        crash(group, known[vector].status, "%s", known[vector].name);
    else
        crash(group, STATUS_ILLEGAL, "exception %lu", vector);
}

static void crash_on_key(struct cap_group *group, const char *access, uintptr_t address)
{
    const uint64_t *root = group->key ? this_cpu->root : group->vmspace->user_root;
    unsigned key = entry_key(table_lookup(root, LEVEL_ROOT, address));
    const char *owner = domain_with_key(key) ? domain_with_key(key)->name : "the kernel";

    if (group->key)
        crash_at(
            group, STATUS_MEMORY, address,
            "protection-key fault: %s (key %u) tried to %s 0x%lx, which belongs to %s (key %u)",
            group->name, group->key, access, address, owner, key);
    else
        crash_at(group, STATUS_MEMORY, address,
                 "protection-key fault: its own PKRU forbids it to %s 0x%lx (key %u)", access,
                 address, key);
}

static const char *explain(const struct cap_group *group, uintptr_t address, uint64_t error)
{
    uintptr_t offset = address - group->base;

    if (address >= DIRECT_MAP)
        return "which is the kernel's";
    if (cap_group_at(address) && cap_group_at(address) != group)
        return "which is in another process";
    if (error & FAULT_PRESENT)
        return error & FAULT_FETCH ? "which is not code" : "which is read-only";
    if (area_holds(offset) && offset % AREA_BYTES < AREA_RECORD - AREA_STACK_BYTES)
        return "below the stack (stack overflow)";
    return "where nothing is mapped";
}

void crash_on_page_fault(struct cap_group *group, uintptr_t address)
{
    uint64_t error = this_cpu->thread->frame.error;
    const char *access = error & FAULT_FETCH ? "run" : error & FAULT_WRITE ? "write" : "read";

    if (address == group->base + SLOT_LOST_THREAD)
        crash_at(group, STATUS_MEMORY, address,
                 "its call record no longer says where a call returns to");
    else if (group->key && !(error & FAULT_WRITE) && vmspace_is_code(group->vmspace, address))
        crash_at(group, STATUS_MEMORY, address,
                 "it read its own code at 0x%lx, which a domain cannot do; run it in ring 3 "
                 "(placement `user`), or move the data from .text to .rodata",
                 address);
    else if (error & FAULT_KEY)
        crash_on_key(group, access, address);
    else
        crash_at(group, STATUS_MEMORY, address, "page fault: tried to %s 0x%lx, %s", access,
                 address, explain(group, address, error));
}
