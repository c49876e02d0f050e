/*
 * Physical memory, and who has been promised it.
 *
 * A mapping is promised its frames when it is made, so that running out is an error from a system
 * call and not a death on some later touch. What cannot be promised (stacks, call buffers, page
 * tables, kernel objects) comes out of a reserve that promises leave alone.
 */
#pragma once

#include <arch/address.h>

#define LARGE_ORDER 9
#define PAGES_PER_LARGE (1ul << LARGE_ORDER)

/* One process's share, in pages. A frame that two processes map counts for both. */
struct account {
    size_t resident;
    size_t promised;
};

extern struct account kernel_account;

/* At boot: frames_init takes frames_array_bytes() at `array`; then free ranges are added. */
size_t frames_array_bytes(uint64_t memory_end);
void frames_init(void *array, uint64_t memory_end);
void frames_add(uint64_t start, uint64_t end);

/* Each gives 2^order zeroed pages with one reference, or NULL. */
void *frame_alloc(unsigned order);
void *frame_alloc_for(struct account *account);
void *frame_alloc_promised(struct account *account, unsigned order);

void frame_get(void *frame);
void frame_put(void *frame);

/* Turns a large frame with one reference into single pages with one each. */
void frame_split(void *frame);

bool account_promise(struct account *account, size_t pages);
void account_unpromise(struct account *account, size_t pages);

void frames_describe(struct system_info *info);
