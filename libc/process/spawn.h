/* What starting a child and replacing this program have in common. */
#pragma once

#include <chcore/proto/procmgr.h>

#include "process/bequest.h"

/* Has procmgr start the program at `path`. Its own refusal is in `verdict`. */
long spawn_start(const char *path, const struct spawn_options *options,
                 const struct bequest *bequest, struct procmgr_verdict *verdict);

/* The same for the program in an open file. */
long spawn_start_open(struct file *file, const struct spawn_options *options,
                      const struct bequest *bequest, struct procmgr_verdict *verdict);

/*
 * Writes to `path` the place of `name` in the first directory of `*search`, a list such as PATH.
 * It moves `*search` on to the next, or to NULL after the last. Gives 0 or -ENAMETOOLONG.
 */
int search_next(const char **search, const char *name, char path[PROCMGR_PATH_BYTES]);
