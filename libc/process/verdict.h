/* Passing procmgr's refusals, and libc's own, on to a caller whose `why` may be NULL. */
#pragma once

#include "ipc/procmgr.h"

/* Gives `error`, having put `text` in `why`; NULL stands for the error's usual words. */
long procmgr_refuse(struct refusal *why, long error, const char *text);
/* The outcome of a call that gave `result` and, unless that is an error, answered `verdict`. */
long procmgr_outcome(long result, const struct procmgr_verdict *verdict, struct refusal *why);

/* process_wait, with the protocol's flags. */
long procmgr_await_child(struct procmgr_wait request, struct process_end *end);
