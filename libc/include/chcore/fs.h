/* What the file-system server offers beyond POSIX. Each gives 0 or a negated errno. */
#pragma once

#include <stdbool.h>

/* sync(), with a result. */
int fs_sync_all(void);

/*
 * Switches the page cache of every volume, for all processes. Without it each read and write of a
 * file's bytes goes to the block device. EPERM unless the caller is an admin (<chcore/process.h>).
 */
int fs_set_page_cache(bool enabled);
