/* Making a process, starting it, and ending it. */
#pragma once

#include <object/cap_group.h>

/* Exit statuses, as a shell gives them for the usual signals. */
enum {
    STATUS_ILLEGAL = 128 + 4,
    STATUS_TRAP = 128 + 5,
    STATUS_ARITHMETIC = 128 + 8,
    STATUS_KILLED = 128 + 9,
    STATUS_MEMORY = 128 + 11,
};

/*
 * Its account goes below `parent`. The caller gets no reference: cap_groups[] holds one until the
 * process dies.
 */
long cap_group_create(const char *name, struct account *parent, uint32_t own_rights,
                      struct cap_group **group);

long cap_group_start(struct cap_group *group, uintptr_t entry, uintptr_t argument,
                     uint32_t placement);

/* Its callers get an error. The current thread may be moved to another process, or ended. */
void cap_group_kill(struct cap_group *group, int status);

/* What every process finds at SLOT_INFO, apart from its pid. */
extern struct process_page process_page_model;
