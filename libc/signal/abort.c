/* Ending the process by a signal. Nearly every program links this, so it needs no other part. */
#include <stdlib.h>
#include <string.h>

#include <chcore/proto/procmgr.h>

#include "signal/fatal.h"
#include "signal/hooks.h"

void die_of(int number)
{
    usys_cap_group_kill(CAP_SELF, PROCMGR_STATUS_RAISED + number);
    __builtin_trap();
}

void abort(void)
{
    if (signals_abort)
        signals_abort();
    die_of(SIGABRT);
}

void libc_fatal(const char *reason)
{
    usys_log(reason, strlen(reason));
    abort();
}
