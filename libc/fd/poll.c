/*
 * poll(), for what the kept set declines. Descriptors that are all of one kind go to that kind in
 * one blocking call. A mix is sorted by kind, and goes to poll_mixed.
 */
#include "fd/kept_set.h"
#include "fd/poll_mixed.h"
#include "fd/poll_until.h"
#include "fd/table.h"

#define ALWAYS_REPORTED (POLLERR | POLLHUP | POLLNVAL)

/* The entries that a kind must be asked about, each kind's together. */
struct poll_set {
    struct poll_entry *entries;
    uint16_t *origins; /* each entry's index in the caller's array */
    size_t count;
};

static void swap(struct poll_set *set, size_t a, size_t b)
{
    struct poll_entry entry = set->entries[a];
    uint16_t origin = set->origins[a];

    set->entries[a] = set->entries[b];
    set->origins[a] = set->origins[b];
    set->entries[b] = entry;
    set->origins[b] = origin;
}

static void group_by_kind(struct poll_set *set)
{
    for (size_t end = 0; end < set->count;) {
        const struct file_ops *ops = set->entries[end++].file->ops;
        for (size_t i = end; i < set->count; i++) {
            if (set->entries[i].file->ops == ops)
                swap(set, end++, i);
        }
    }
}

/* Answers what needs no asking and gives how many of those are ready; the rest form the set. */
static inline int gather(struct pollfd *fds, size_t count, struct poll_set *set, bool *mixed)
{
    int ready = 0;

    lock_acquire(&fd_table_lock);
    for (size_t i = 0; i < count; i++) {
        struct file *file = fd_lookup(fds[i].fd);
        fds[i].revents = 0;
        if (__builtin_expect(file && file->ops->poll, 1)) {
            set->origins[set->count] = (uint16_t)i;
            set->entries[set->count++] = (struct poll_entry){file, fds[i].events, 0};
            __atomic_add_fetch(&file->references, 1, __ATOMIC_RELAXED);
            if (__builtin_expect(file->ops != set->entries[0].file->ops, 0))
                *mixed = true;
        } else if (fds[i].fd >= 0) {
            fds[i].revents = (short)(file ? fds[i].events & (POLLIN | POLLOUT) : POLLNVAL);
            ready += fds[i].revents != 0;
        }
    }
    lock_release(&fd_table_lock);
    return ready;
}

/* Gives whether the entry counts as ready, and drops its reference. */
static inline bool deliver(const struct poll_entry *entry, struct pollfd *fd)
{
    short events = (short)(entry->revents & (entry->events | ALWAYS_REPORTED));

    fd->revents = events;
    file_put(entry->file);
    return events != 0;
}

__attribute__((noinline)) int poll_any(struct pollfd *fds, size_t count, deadline_t deadline)
{
    struct poll_entry entries[count + 1];
    uint16_t origins[count + 1];
    struct poll_set set = {.entries = entries, .origins = origins};
    bool mixed = false;
    int ready = gather(fds, count, &set, &mixed);
    int result = 0;

    if (ready)
        deadline = DEADLINE_NOW;
    if (mixed) {
        group_by_kind(&set);
        result = poll_mixed(entries, set.count, deadline);
    } else if (set.count) {
        result = entries[0].file->ops->poll(entries, set.count, deadline);
    } else if (deadline != DEADLINE_NOW) {
        result = (int)usys_sleep(deadline);
    }

    for (size_t i = 0; i < set.count; i++)
        ready += deliver(&entries[i], &fds[origins[i]]);
    return result < 0 ? result : ready;
}

int poll_until(struct pollfd *fds, size_t count, deadline_t deadline)
{
    if (count > FD_MAX)
        return -EINVAL;

    int result = count ? kept_set_poll(fds, count, deadline) : KEPT_DECLINED;
    return result == KEPT_DECLINED ? poll_any(fds, count, deadline) : result;
}

int poll(struct pollfd *fds, nfds_t count, int timeout_ms)
{
    return (int)posix_result(poll_until(fds, count, poll_deadline(timeout_ms)));
}
