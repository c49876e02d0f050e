/*
 * Leases, under which a client changes its locks on a file without a call: see struct fs_lease.
 * While a file is leased, `mount->ranges` has no lock on it. Hold the mount's lock.
 *
 * The client can write anything to its page. Each change is copied and checked as a request is, and
 * nobody else had a lock meanwhile, so it gains nothing that calls would not have given it.
 */
#pragma once

#include "handle.h"

/* For a handle that has a page, and a lock that it may have. False if no lease can begin now. */
bool lease_start(struct mount *mount, struct handle *handle, const struct fs_lock *first);

/* Ends the file's lease, if it has one, and puts the holder's locks in `mount->ranges`. */
void lease_recall(struct mount *mount, uint32_t inode);
void lease_recall_all(struct mount *mount);

/* Before the handle is closed, and after its file's lease has been recalled. */
void lease_drop_page(struct mount *mount, struct handle *handle);
