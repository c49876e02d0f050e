/* What mman.c and the mappings of files (views.c, file_end.c) have in common. */
#pragma once

#include <chcore/fd.h>

#define KNOWN_MAP_FLAGS                                                                    \
    (MAP_PRIVATE | MAP_SHARED | MAP_FIXED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_POPULATE | \
     MAP_STACK)

/* It keeps a range that is being replaced from other threads, and guards the list of views. */
extern struct lock mappings_lock;

/* With the lock. Maps over what is at `request->address`, unless that is 0. Gives the address. */
long mapping_put(const struct map_request *request);

/* With the lock. Maps a file of the `fs` server as `request` says, whose offset is the file's. */
long view_map(struct file *file, const struct map_request *request, const struct stat *status);

/* With the lock, for a copy just made that reaches beyond its file. Gives the address, or unmaps
 * it. */
long view_of_copy(const struct map_request *request, const struct stat *status);

/* With the lock. It is mprotect, but keeps the pages beyond the end of a file closed. */
long views_protect(uintptr_t start, uintptr_t end, uint32_t rights);

/* With the lock, before a range is unmapped. Gives 0 or -ENOMEM. */
long views_forget(uintptr_t start, uintptr_t end);

/* With the lock. Has `fs` write what has changed in that range to the files. */
long views_write_back(uintptr_t start, uintptr_t end, bool syncs);
