/*
 * The pages of a mapping that lie wholly beyond the end of its file. They are kept without access,
 * so that a touch faults. The fault asks `fs` for the size: if the file has grown the page opens
 * and the thread goes on, and otherwise it gets SIGBUS. The process's own writes and truncations
 * open and close pages at once.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "mapping/view.h"
#include "signal/fault.h"
#include "signal/hold.h"

#define FAULT_WRITE 0x02
#define FAULT_FETCH 0x10

static uintptr_t end_of(const struct view *view)
{
    return view->address + (view->range.end - view->range.start);
}

/* Gives the rights to as much of the range as the part has. */
static long protect(const struct part *part, uintptr_t start, uintptr_t end, uint32_t rights)
{
    start = MAX(start, part->start);
    end = MIN(end, part->end);
    return start < end ? usys_vmspace_protect(start, end - start, rights, 0) : 0;
}

static void follow_file(struct file *file);

/* Writes are reported only while they can open a page, since a report costs a call. */
static void choose_reports(void)
{
    bool any_shared = false, any_closed = false;

    for (const struct view *view = all_views; view; view = view->next) {
        any_shared |= view->link != NULL;
        any_closed |= view->link && view->open_end < end_of(view);
    }
    __atomic_store_n(&served_after_truncation, any_shared ? follow_file : NULL, __ATOMIC_RELAXED);
    __atomic_store_n(&served_after_write, any_closed ? follow_file : NULL, __ATOMIC_RELAXED);
}

static long move_end(struct view *view, uint64_t size)
{
    uint64_t in_pages = (size + PAGE_BYTES - 1) & ~(uint64_t)(PAGE_BYTES - 1);
    uintptr_t end = view->address +
                    (MIN(MAX(in_pages, view->range.start), view->range.end) - view->range.start);
    long result = 0;

    for (const struct part *part = view->parts; part && result == 0; part = part->next)
        result = end > view->open_end ? protect(part, view->open_end, end, part->rights)
                                      : protect(part, end, view->open_end, 0);
    view->open_end = end;
    return result;
}

long view_follow_size(struct view *view, uint64_t size)
{
    long result = move_end(view, size);

    choose_reports();
    return result;
}

static void follow_file(struct file *file)
{
    struct stat status = {0};
    uint32_t was_held = signals_hold();

    lock_acquire(&mappings_lock);
    if (file->ops->fstat(file, &status) == 0) {
        for (struct view *view = all_views; view; view = view->next) {
            if (view->link && view->device == status.st_dev && view->inode == status.st_ino)
                move_end(view, (uint64_t)status.st_size);
        }
    }
    choose_reports();
    lock_release(&mappings_lock);
    signals_release(was_held);
}

static struct part *part_at(const struct view *view, uintptr_t address)
{
    struct part *part = view->parts;

    while (part && part->end <= address)
        part = part->next;
    return part && part->start <= address ? part : NULL;
}

/* Makes the address the start of a part, if it lies in one. */
static bool split_at(const struct view *view, uintptr_t address)
{
    struct part *part = part_at(view, address);

    if (!part || part->start == address)
        return true;

    struct part *tail = malloc(sizeof(*tail));
    if (!tail)
        return false;
    *tail = (struct part){part->next, address, part->end, part->rights};
    part->next = tail;
    part->end = address;
    return true;
}

static void join_parts(const struct view *view)
{
    for (struct part *part = view->parts, *next; part && (next = part->next);) {
        if (next->start != part->end || next->rights != part->rights) {
            part = next;
            continue;
        }
        part->end = next->end;
        part->next = next->next;
        free(next);
    }
}

long views_protect(uintptr_t start, uintptr_t end, uint32_t rights)
{
    for (const struct view *view = all_views; view; view = view->next) {
        if (!split_at(view, start) || !split_at(view, end))
            return -ENOMEM;
    }

    long result = usys_vmspace_protect(start, end - start, rights, 0);
    long closing = 0;
    for (const struct view *view = all_views; view; view = view->next) {
        for (struct part *part = view->parts; part && result == 0; part = part->next) {
            if (part->start < start || part->end > end)
                continue;
            part->rights = rights;
            if (protect(part, view->open_end, part->end, 0) < 0)
                closing = -ENOMEM;
        }
        join_parts(view);
    }
    return result < 0 ? result : closing;
}

/* The call leaves a payload in the thread's buffer alone, so the fault may be in a copy of one. */
static enum file_fault examine(struct view *view, const struct part *part, uintptr_t page)
{
    struct fs_status status = {0};

    if (page >= view->open_end && view->link &&
        fs_call_status(&view->link->connection, &(struct fs_handle){view->range.handle, 0}, &status,
                       NULL) == 0)
        view_follow_size(view, status.size);
    /* Another thread may have opened the page since the fault, or may have failed to. */
    return page < view->open_end && protect(part, page, page + PAGE_BYTES, part->rights) == 0
               ? FILE_FAULT_CURED
               : FILE_FAULT_BEYOND_END;
}

enum file_fault mappings_examine_fault(const struct upcall_frame *frame)
{
    uintptr_t page = frame->address & ~(uintptr_t)(PAGE_BYTES - 1);
    uint32_t needed = frame->registers.error & FAULT_WRITE ? VM_WRITE : VM_READ;
    enum file_fault outcome = FILE_FAULT_NONE;

    /* A stack may overflow while its thread has the lock. */
    if (frame->registers.vector != VECTOR_PAGE || frame->registers.error & FAULT_FETCH ||
        page - thread_area() < AREA_BYTES || !__atomic_load_n(&all_views, __ATOMIC_RELAXED))
        return FILE_FAULT_NONE;
    lock_acquire(&mappings_lock);
    for (struct view *view = all_views; view; view = view->next) {
        const struct part *part = part_at(view, page);
        if (part && part->rights & needed)
            outcome = examine(view, part, page);
    }
    lock_release(&mappings_lock);
    return outcome;
}

static _Noreturn void take_fault(struct upcall_frame *frame)
{
    enum file_fault outcome = mappings_examine_fault(frame);

    if (outcome == FILE_FAULT_CURED)
        usys_upcall_return(frame);
    decline_fault(frame, outcome == FILE_FAULT_BEYOND_END ? SIGBUS : SIGSEGV);
}

void mappings_accept_faults(void)
{
    if (!signals_start_thread)
        usys_upcall_accept((uintptr_t)take_fault);
}
