/*
 * Which space a process that is placed `shared` belongs in, judged by the calls between it and
 * others. It is pure, and also compiles for the host.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <uapi/types.h>

#define AFFINITY_NOWHERE 0

/* A process that is placed `shared`, or might be. */
struct neighbour {
    uint32_t space; /* AFFINITY_NOWHERE unless it is placed `shared` */
    bool is_movable;
    uint64_t calls_served; /* for anybody at all */
};

/* A connection. Its ends are positions among the neighbours. */
struct tie {
    uint16_t ends[2];
    uint64_t calls; /* the server's own word, and so anything */
};

#define AFFINITY_MOST_TIES 4096

struct neighbourhood {
    size_t count;
    struct neighbour neighbours[MAX_PROCESSES];
    size_t tie_count;
    struct tie ties[AFFINITY_MOST_TIES];
};

/* Of the spaces with room, the one that it has had most calls with; or AFFINITY_NOWHERE. */
uint32_t affinity_best_space(const struct neighbourhood *all, size_t who);

/* The space that `placement auto` should move it to now, or AFFINITY_NOWHERE to leave it. */
uint32_t affinity_better_space(const struct neighbourhood *all, size_t who);
