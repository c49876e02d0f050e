/*
 * Physical memory. A frame is charged to an account from when it is taken until its last reference
 * goes, unless a promise has paid for it already. The accounts never grant more pages than there
 * are, so a single page that has been allowed or promised is always there.
 */
#pragma once

#include <arch/address.h>
#include <mm/account.h>

#define LARGE_ORDER 9
#define PAGES_PER_LARGE (1ul << LARGE_ORDER)

/* The size of a struct cap_group, which is the kernel's only object of more than a page. */
#define PROCESS_ORDER 3

/* In place of an account, for a frame that has been paid for in advance. */
#define PREPAID NULL

/* At boot: frames_init takes frames_array_bytes() at `array`; then free ranges are added. */
size_t frames_array_bytes(uint64_t memory_end);
void frames_init(void *array, uint64_t memory_end);
void frames_add(uint64_t start, uint64_t end);

/* Gives 2^order zeroed pages with one reference, or NULL if the account may not have them. */
void *frame_alloc(struct account *payer, unsigned order);

/* The same, once they have been allowed or promised. Only a block of several pages can fail. */
void *frame_take(struct account *payer, unsigned order);

void frame_get(void *frame);
void frame_put(void *frame); /* which may be NULL */
bool frame_is_shared(const void *frame);
struct account *frame_payer(const void *frame);

/* Moves the charge for a frame to `payer`, which is not asked. */
void frame_recharge(void *frame, struct account *payer);

/* Turns a large, prepaid frame with one reference into single pages with one each. */
void frame_split(void *frame);

void frames_describe(struct system_info *info);
