/*
 * The write-ahead log. It records the changed 64-byte chunks of metadata blocks, so a small commit
 * is one block however many it touches. A commit takes all operations since the last one. The
 * blocks themselves go home only at a checkpoint, which empties the log. Files' bytes are not
 * logged: they are durable before the commit that makes them part of a file.
 */
#pragma once

#include "state.h"

/*
 * Before an operation that changes anything, while the volume is consistent: makes sure that the
 * operation fits in the log and the cache. Gives 0 or -EROFS.
 */
int log_begin(struct volume *volume);

/* These bytes of a metadata buffer have changed, or will before the operation ends. */
void log_change(struct volume *volume, struct buffer *buffer, const void *bytes, size_t size);

/* The same for a field that lies within one chunk, as any aligned word does. */
void log_change_field(struct volume *volume, struct buffer *buffer, const void *field);

/* Gives a metadata block that is now all zero. */
struct buffer *log_new_block(struct volume *volume, uint32_t block);

void log_commit(struct volume *volume);
void log_checkpoint(struct volume *volume);

/* Applies the committed transactions to the cache, and writes nothing. */
void log_replay(struct volume *volume);
