/* All use of the device. Writes are gathered into few calls; send them before reading. */
#pragma once

#include "state.h"

/* Gives the blocks, which stay until the next use of the device. */
const unsigned char *batch_read(struct volume *volume, const uint32_t *blocks, uint32_t count);

/* Gives the place for the block's new bytes. Fill it before the next call here. */
unsigned char *batch_add(struct volume *volume, uint32_t block);

void batch_send(struct volume *volume);

/* What was added so far is durable before anything added later is written. */
void batch_barrier(struct volume *volume);

/* What was added so far is durable on return. */
void batch_flush(struct volume *volume);
