/* Starting processes. Call without the table's lock. Each gives the pid. */
#pragma once

#include "table.h"

struct spawn_order {
    const char *path;
    const char *name; /* NULL or empty: the file's */
    enum placement placement;
    struct procmgr_bequest signals;
    bool in_background;
    bool replaces_parent; /* an exec */
    bool sets_group;
    uint32_t process_group; /* 0: a new one */
    uint32_t parent;
    badge_t client;          /* the parent's connection, unless that is procmgr */
    struct unit *unit;       /* when start-up is running a line of system.conf */
    const void *start_block; /* spawn_own makes its own */
    size_t start_block_size;
};

/*
 * A child of procmgr, from the boot image, with the console and no environment. Wait for it unless
 * it has a unit.
 */
long spawn_own(struct spawn_order order, char *const argv[], struct refusal *why);
