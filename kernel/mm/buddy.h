/*
 * A buddy allocator over frame numbers. It touches only its own array, never the frames, and has no
 * dependencies, so it is tested on the host.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define BUDDY_MAX_ORDER 9 /* 2 MiB */
#define BUDDY_NONE 0      /* frame 0 is never free */

/* All zero is a frame in use. */
struct frame {
    union {
        struct { /* of a free block's first frame */
            uint32_t next;
            uint32_t previous;
        };
        void *payer; /* this and the references are for whoever has taken the block */
    };
    uint32_t references;
    uint8_t order;
    bool is_free;
};

struct buddy {
    struct frame *frames;
    uint32_t frame_count;
    uint32_t free_count;
    uint32_t first_free[BUDDY_MAX_ORDER + 1];
};

/* Frees the frames from `first` up to `end`. */
void buddy_add(struct buddy *buddy, uint32_t first, uint32_t end);

/* The first of 2^order frames, aligned to their number, or BUDDY_NONE. */
uint32_t buddy_alloc(struct buddy *buddy, unsigned order);

/* A block may go back whole or in smaller aligned pieces. */
void buddy_free(struct buddy *buddy, uint32_t number, unsigned order);
