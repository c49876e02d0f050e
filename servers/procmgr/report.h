/* What procmgr has to say: to the kernel's log, never the console, and to a client it refuses. */
#pragma once

#include <chcore/process.h>

#include "../rewriter/protocol.h"
#include "elf_file.h"

void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Fills `why` and gives `error`. */
long refuse(struct refusal *why, long error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Likewise, in the error's usual words. */
long refuse_plainly(struct refusal *why, long error);
/* Likewise, for the kernel's `error` on placing `group`, whose program is `file`. */
long refuse_placement(struct refusal *why, long error, uint32_t placement, cap_t group,
                      struct span file, const struct obstacle *obstacle);

/* Adds function names to the crash that the kernel has logged. */
void log_backtrace(const struct process_info *info, struct span file);

#define NOT_ADMIN                                                                            \
    "not permitted: a program from /etc/system.conf needs the option `admin` for this, and " \
    "any other server must register with IPC_KEEP_AUTHORITY"
