/* The client's side of a lease on a file's locks: see struct fs_lease. */
#pragma once

#include "files/served.h"

/* Makes a change that is valid for this file, if the lease allows it. If not, call the server. */
bool lease_note(struct served_file *file, uint64_t start, uint64_t end, uint32_t type);

/* Counts a call for a lock. A file that makes many gets a page, if the server has room for one. */
void lease_count_call(struct served_file *file);

/* After the handle has been closed. */
void lease_unmap(struct fs_lease *page);
