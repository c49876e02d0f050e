/* A unit is a line of /etc/system.conf: a name that is kept, and the process that now fills it. */
#pragma once

#include "config.h"
#include "restart.h"
#include "table.h"

/* How long a program may take from its start to being ready. */
#define READY_SECONDS 10

struct unit {
    const struct config_entry *entry;
    struct span file;
    struct process *process; /* live, or NULL */
    struct device *device;   /* that it drives, or NULL */
    uint32_t starts;
    enum placement placement; /* these two pass from each process to the next */
    uint32_t space; /* the last one that it was moved to, if it is placed `shared`; or 0 */
    bool pinned;
    bool pending; /* it is being started, or start-up has yet to reach it */
    struct restart restart;
};

/* Without the lock: starts every unit, and waits a bounded time for them to be ready. */
void units_start(void);

/* Without the lock: starts a pending unit, in ring 3 if need be. Logs why if it cannot. */
bool unit_start(struct unit *unit);

/* The rest needs the lock. */
static inline bool unit_is_coming(const struct unit *unit)
{
    return unit->pending || unit->restart.is_due;
}

/* The first for NULL; NULL after the last. */
struct unit *unit_after(struct unit *previous);
struct unit *unit_named(const char *name);
void unit_started(struct unit *unit, struct process *process);
void unit_ended(struct unit *unit, const struct process *process);

/* Lets a program that is run by hand fill its own unit, if that is vacant. */
void units_adopt(struct process *process);

/* Has a restart put the program where this process is now. */
void unit_follow(struct unit *unit, const struct process *process);
