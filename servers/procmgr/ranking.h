/*
 * Which servers deserve a key, judged by their calls. It is pure, and also compiles for the host.
 *
 * Three things keep servers from swapping back and forth: rates are smoothed; a challenger must
 * beat the coldest domain by a clear margin; and a server that has moved is held where it is for a
 * time, which doubles if it keeps moving.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RANKING_PERIOD_NS 200000000ULL

/* All zero for a new process. */
struct standing {
    uint64_t calls; /* at the last sample */
    uint64_t sampled_at;
    uint64_t rate; /* calls a second, smoothed */
    uint64_t moved_at;
    uint64_t hold_ns;
    bool in_kernel;
};

/* The count is the server's own word, and may be anything. */
void standing_sample(struct standing *standing, uint64_t calls, uint64_t now);
void standing_moved(struct standing *standing, bool in_kernel, uint64_t now);

/* Whether it is called often enough to be worth any move. */
bool ranking_is_called(const struct standing *standing);

#define RANKING_NOBODY SIZE_MAX

/* Positions among the servers. `out` gives up its key first, unless it is RANKING_NOBODY. */
struct exchange {
    size_t in;
    size_t out;
};

/* Gives whether one of `servers`, which are all movable, should go into the kernel now. */
bool ranking_choose(struct standing *const servers[], size_t count, bool key_is_free, uint64_t now,
                    struct exchange *exchange);

/* The least called of those in the kernel, held or not, or RANKING_NOBODY. */
size_t ranking_coldest(struct standing *const servers[], size_t count);
