#include <arch/log.h>
#include <object/area.h>
#include <object/epk.h>
#include <object/trace.h>
#include <object/user_memory.h>
#include <place/confine.h>
#include <posix/upcall.h>
#include <process/unwind.h>
#include <trap/fault.h>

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

struct next fault(struct cap_group *group, int status, uintptr_t address, const char *format, ...)
{
    struct thread *thread = this_cpu->thread;
    uintptr_t rip = thread->frame.iret.rip;
    char reason[CRASH_REASON_BYTES] = "", key[16] = "";
    va_list arguments;

    va_start(arguments, format);
    format_list(reason, sizeof(reason), format, arguments);
    va_end(arguments);
    if (!group) {
        log_report("a thread of %s (pid %u) %s at 0x%lx; the records disagree, so its call fails",
                   thread->home->name, thread->home->pid, reason, rip);
        unwind_calls(thread, NULL, -EOWNERDEAD);
        return AS_SAVED;
    }
    if (group->place.key)
        format_text(key, sizeof(key), ", key %u", group->place.key);
    log_report("%s (pid %u, placed %s%s) crashed at 0x%lx: %s", group->name, group->pid,
               group->place.kind->name, key, rip, reason);
    memcpy(group->crash.reason, reason, sizeof(reason));
    trace(TRACE_FAULT, group, true, address ?: rip, rip);
    if (thread->group == group)
        follow_frames(group, &thread->frame);
    cap_group_kill(group, status);
    return AS_SAVED;
}

struct next fault_on_exception(struct cap_group *group)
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
        return fault(group, STATUS_ILLEGAL, 0, "the monitor refused %s", deed);
    if (upcall_takes_fault(0))
        return AS_SAVED;
    if (known[vector].name)
        return fault(group, known[vector].status, 0, "%s", known[vector].name);
    return fault(group, STATUS_ILLEGAL, 0, "exception %lu", vector);
}

static struct next fault_on_key(struct cap_group *group, const char *access, uintptr_t address)
{
    const struct space *space = group->place.space;
    unsigned key = entry_key(table_lookup(space->root ?: this_cpu->root, LEVEL_ROOT, address));

    if (!group->place.kind->is_keyed)
        return fault(group, STATUS_MEMORY, address,
                     "protection-key fault: its own PKRU forbids it to %s 0x%lx (key %u)", access,
                     address, key);
    return fault(
        group, STATUS_MEMORY, address,
        "protection-key fault: %s (key %u) tried to %s 0x%lx, which belongs to %s (key %u)",
        group->name, group->place.key, access, address,
        space->members[key] ? space->members[key]->name : "the kernel", key);
}

static const char *explain(const struct cap_group *group, uintptr_t address, uint64_t error)
{
    if (address >= DIRECT_MAP)
        return "which is the kernel's";
    if (group->epk && epk_domain_at(group->base, address) < EPK_DOMAINS)
        return "in a memory domain that does not let this thread do so, or has no mapping there";
    for_each_process(other)
        if (other->base != group->base && address - other->base < SLOT_BYTES)
            return "which is in another process";
    if (error & FAULT_PRESENT)
        return error & FAULT_FETCH ? "which is not code" : "which is read-only";
    if (vmspace_region(group->vmspace, address))
        return "which is mapped without access";
    if (area_holds(group, address) && address % AREA_BYTES < AREA_RECORD - AREA_STACK_BYTES)
        return "below the stack (stack overflow)";
    return "where nothing is mapped";
}

struct next fault_on_page(struct cap_group *group, uintptr_t address)
{
    uint64_t error = this_cpu->thread->frame.error;
    const char *access = error & FAULT_FETCH ? "run" : error & FAULT_WRITE ? "write" : "read";

    if (address == group->base + SLOT_LOST_THREAD)
        return fault(group, STATUS_MEMORY, address,
                     "its call record no longer says where a call returns to");
    if (group->place.kind->is_keyed && !(error & FAULT_WRITE) &&
        vmspace_is_code(group->vmspace, address))
        return fault(group, STATUS_MEMORY, address,
                     "it read its own code at 0x%lx, which a domain cannot do; run it in ring 3 "
                     "(placement `user`), or move the data from .text to .rodata",
                     address);
    if ((error & FAULT_KEY) && !group->epk)
        return fault_on_key(group, access, address);
    return fault(group, STATUS_MEMORY, address, "page fault: tried to %s 0x%lx, %s", access,
                 address, explain(group, address, error));
}
