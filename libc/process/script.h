/* Files that begin with "#!". */
#pragma once

#include "process/spawn.h"

/*
 * Follows a spawn_start of `path` that gave `result` and `verdict`. If that refused a script, this
 * starts its interpreter instead. It gives the outcome in the same way.
 */
long script_start_if_refused(long result, const char *path, const struct spawn_options *options,
                             const struct bequest *bequest, struct procmgr_verdict *verdict);

/* Makes `interpreter [option] path argv[1]...`, for the caller to free; or gives NULL. */
char **script_arguments(const char *interpreter, const char *option, const char *path,
                        char *const argv[]);
