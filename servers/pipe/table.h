/*
 * The pipes and who holds their ends. Every function needs `table_lock`. A client may close a
 * handle while another of its threads waits on it, so look the handle up again after each wait.
 */
#pragma once

#include <chcore/lock.h>
#include <chcore/proto/pipe.h>

enum side {
    READING,
    WRITING,
};

struct pipe {
    char *ring; /* PIPE_CAPACITY bytes; NULL if the record is free */
    size_t start;
    size_t length;
    uint64_t serial;
    uint32_t holders[2]; /* by side */
    struct event changed;
};

struct hold {
    struct pipe *pipe; /* NULL if the record is free */
    enum side side;
    badge_t badge;
    uint64_t secret;
};

extern struct lock table_lock;

long table_create(badge_t badge, struct pipe_pair *pair);
long table_share(badge_t badge, const struct pipe_ticket *given, struct pipe_ticket *own);

/* NULL unless `badge` holds this handle. */
struct hold *table_find(badge_t badge, uint32_t handle);

void table_release(struct hold *hold);
void table_release_all(badge_t badge);
