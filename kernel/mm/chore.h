/*
 * Freeing memory in pieces. The kernel runs with interrupts off, so work that grows with the size
 * of a process is done a bounded amount at a time: what is left goes on between threads' turns.
 */
#pragma once

#include <lib/list.h>

#define CHORE_BUDGET 3072 /* of table_work at a time */

/* A step frees no more than a few page tables' worth, and gives true when all is done. */
struct chore {
    struct list in_list;
    bool (*step)(struct chore *chore);
    void (*finish)(struct chore *chore); /* may free the chore */
};

extern struct list chores;

/* An ordinary process is small enough to be finished before this returns. */
void chore_start(struct chore *chore);

void chores_continue(void);

static inline bool chores_are_pending(void)
{
    return !list_is_empty(&chores);
}
