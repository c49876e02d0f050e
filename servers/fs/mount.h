/*
 * The two volumes, each with its handles and locks. A call holds its mount's lock throughout, so a
 * slow disk never holds up /tmp.
 */
#pragma once

#include <chcore/lock.h>
#include <chcore/proto/fs.h>
#include <chcore/share.h>

#include "core/volume.h"
#include "disk.h"
#include "ranges.h"

#define MOUNT_HANDLES 16384

struct handles {
    struct handle *table; /* of MOUNT_HANDLES */
    struct handle *first_free;
    struct open_file *spare_files; /* closed ones, which save a malloc; only a few are kept */
    uint32_t spare_count;
    uint32_t ever_used;
    struct share share;
};

struct mount {
    struct lock lock;
    bool is_refused;
    bool sync_is_due;
    bool has_lost_changes; /* in a sync that no open file asked for */
    struct volume *volume; /* NULL unless it is mounted */
    struct disk disk;
    struct handles handles;
    struct ranges ranges;
    struct lease *leases; /* those that have been started, and not yet recalled */
    struct lock_waiter *waiters;
    struct open_file *locked_files; /* by flock */
    struct event ranges_changed;    /* or one of those locks */
    struct event count_rose;
    struct handle *turns; /* those that are in the middle of a write */
    struct event turn_ended;
    struct view *views;
    struct window *windows;
    struct share window_share;
    struct share lease_share; /* of the pages for leases */
};

extern struct mount mounts[FS_VOLUMES];

/* Gives 0 or a negated errno. Call it before the first client comes. */
long mounts_prepare(void);

/* A thread's work: mounts the volumes, and from then on syncs each soon after it has changed. */
_Noreturn void mounts_tend(void);

/* Locks the mount and makes sure that it has a volume. On an error it is not locked. */
long mount_enter(uint32_t volume, struct mount **mount);

/* Unlocks the mount, and passes `result` on. */
long mount_leave(struct mount *mount, long result);

long mounts_checkpoint(void);

/* The same for power-off, when only /data matters, and an earlier loss is an error too. */
long mounts_last_checkpoint(void);

long mounts_set_page_cache(bool enabled);
