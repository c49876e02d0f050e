/* All use of the device. Writes are gathered into few calls; send them before reading. */
#pragma once

#include "state.h"

/* Gives the blocks, which stay until the next use of the device. */
const unsigned char *batch_read(struct volume *volume, const uint32_t *blocks, uint32_t count);

/* Gives the place for the block's new bytes. Fill it before the next call here. */
unsigned char *batch_add(struct volume *volume, uint32_t block);

/*
 * The same if only the bytes from `*start` to `*end` have changed. It widens those to what the
 * device writes, and only that part of the place needs filling.
 */
unsigned char *batch_add_part(struct volume *volume, uint32_t block, uint32_t *start,
                              uint32_t *end);

/* Cuts the block that was added last to its first `*end` bytes, and widens that in the same way. */
void batch_shorten(struct volume *volume, uint32_t *end);

void batch_send(struct volume *volume);

/* What was added so far is durable before anything added later is written. */
void batch_barrier(struct volume *volume);

/* What was added so far is durable on return. */
void batch_flush(struct volume *volume);
