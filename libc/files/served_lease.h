/* The client's side of a lease on a file's locks: see struct fs_lease. */
#pragma once

#include "files/served.h"

static inline bool covers_every_lock(const struct fs_lease *page, uint32_t count,
                                     struct fs_lock_change change)
{
    for (const struct fs_lock_change *each = page->changes; each < page->changes + count; each++) {
        if (each->type != F_UNLCK && (each->start < change.start || each->end > change.end))
            return false;
    }
    return true;
}

static inline bool spares_newest_lock(const struct fs_lease *page, uint32_t count,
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
static inline bool note_in_page(struct fs_lease *page, struct fs_lock_change change)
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

/*
 * Makes a change that is valid for this file, if the lease allows it. If not, call the server. A
 * thread that finds another at the page does not wait for it, since a call does as well.
 */
static inline bool lease_note(struct served_file *file, uint64_t start, uint64_t end, uint32_t type)
{
    struct fs_lease *page = __atomic_load_n(&file->lease, __ATOMIC_ACQUIRE);

    if (!page || !lock_try(&file->lease_lock))
        return false;

    bool is_noted = note_in_page(page, (struct fs_lock_change){start, end, type});
    lock_release(&file->lease_lock);
    return is_noted;
}

/* Counts a call for a lock. A file that makes many gets a page, if the server has room for one. */
void lease_count_call(struct served_file *file);

/* After the handle has been closed. */
void lease_unmap(struct fs_lease *page);
