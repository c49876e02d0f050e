#include "files/served_lease.h"

/* A page costs about as much to set up as this many calls. */
#define CALLS_BEFORE_PAGE 16

static bool covers_every_lock(const struct fs_lease *page, uint32_t count,
                              struct fs_lock_change change)
{
    for (const struct fs_lock_change *each = page->changes; each < page->changes + count; each++) {
        if (each->type != F_UNLCK && (each->start < change.start || each->end > change.end))
            return false;
    }
    return true;
}

static bool spares_newest_lock(const struct fs_lease *page, uint32_t count,
                               struct fs_lock_change change)
{
    const struct fs_lock_change *newest = &page->changes[count - 1];

    while (newest > page->changes && newest->type == F_UNLCK)
        newest--;
    return newest->end <= change.start || change.end <= newest->start;
}

/*
 * A lease never outlasts the last lock. So a process that holds none asks the server for its next,
 * and learns then if that has died.
 */
static bool note(struct fs_lease *page, struct fs_lock_change change)
{
    uint64_t state = __atomic_load_n(&page->state, __ATOMIC_ACQUIRE);
    uint32_t count = (uint32_t)state;
    uint64_t next = 0;

    if (!count || count > FS_LEASE_CHANGES)
        return false;
    if (change.type != F_UNLCK || spares_newest_lock(page, count, change)) {
        if (count == FS_LEASE_CHANGES)
            return false;
        page->changes[count] = change;
        next = state + 1;
    } else if (!covers_every_lock(page, count, change)) {
        return false;
    }
    return __atomic_compare_exchange_n(&page->state, &state, next, false, __ATOMIC_RELEASE,
                                       __ATOMIC_RELAXED);
}

/* A thread that finds another at the page does not wait for it, since a call does as well. */
bool lease_note(struct served_file *file, uint64_t start, uint64_t end, uint32_t type)
{
    struct fs_lease *page = __atomic_load_n(&file->lease, __ATOMIC_ACQUIRE);

    if (!page || !lock_try(&file->lease_lock))
        return false;

    bool is_noted = note(page, (struct fs_lock_change){start, end, type});
    lock_release(&file->lease_lock);
    return is_noted;
}

void lease_unmap(struct fs_lease *page)
{
    usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)page, PAGE_BYTES);
}

static void offer_page(struct served_file *file, cap_t pmo)
{
    const ipc_struct_t *fs = &file->link->connection;
    struct map_request request = {.size = PAGE_BYTES, .pmo = pmo, .flags = VM_READ | VM_WRITE};
    long address = usys_vmspace_map(CAP_SELF_VMSPACE, &request);

    if (address < 0)
        return;
    if (ipc_set_msg_cap(fs->endpoint, 0, pmo, RIGHT_READ | RIGHT_WRITE) >= 0 &&
        fs_call_lease_page(fs, &(struct fs_handle){file->handle, 0}, NULL, NULL) == 0)
        __atomic_store_n(&file->lease, (struct fs_lease *)address, __ATOMIC_RELEASE);
    else
        lease_unmap((struct fs_lease *)address);
}

void lease_count_call(struct served_file *file)
{
    if (__atomic_add_fetch(&file->lock_calls, 1, __ATOMIC_RELAXED) != CALLS_BEFORE_PAGE)
        return;

    cap_t pmo = (cap_t)usys_pmo_create(PAGE_BYTES);
    if (pmo < 0)
        return;
    offer_page(file, pmo);
    usys_cap_close(pmo);
}
