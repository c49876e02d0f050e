/*
 * Turns at writing. One call carries only so many bytes, so a larger write keeps the file to itself
 * from its first call to its last. Hold the mount's lock.
 */
#pragma once

#include "handle.h"

/* The handle that has the file's turn, or NULL. */
struct handle *turn_holder(const struct mount *mount, uint32_t inode);

/* Lets go of the lock until a turn may have ended. Gives 0, or ECANCELED if the client has gone. */
long turn_wait(struct mount *mount);

void turn_take(struct mount *mount, struct handle *handle);

/* Does nothing if the handle has no turn. */
void turn_end(struct mount *mount, const struct handle *handle);
