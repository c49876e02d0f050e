/*
 * Signals as far as ISO C needs them: only raise() and abort() run a handler. The handlers belong
 * to the process, where newlib's belong to one thread.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <chcore/fd.h>

#include "system/fatal.h"

#define STATUS_SIGNALLED 128

static _sig_func_ptr handlers[NSIG];

_sig_func_ptr signal(int number, _sig_func_ptr handler)
{
    if (number <= 0 || number >= NSIG || number == SIGKILL || number == SIGSTOP) {
        errno = EINVAL;
        return SIG_ERR;
    }
    return __atomic_exchange_n(&handlers[number], handler, __ATOMIC_ACQ_REL);
}

static bool is_ignored_by_default(int number)
{
    return number == SIGCHLD || number == SIGCONT || number == SIGURG || number == SIGWINCH;
}

int raise(int number)
{
    if (number < 0 || number >= NSIG)
        return (int)posix_failure(-EINVAL);

    _sig_func_ptr handler = __atomic_load_n(&handlers[number], __ATOMIC_ACQUIRE);

    if (handler != SIG_DFL && handler != SIG_IGN)
        handler(number);
    else if (handler == SIG_DFL && number && !is_ignored_by_default(number))
        _exit(STATUS_SIGNALLED + number);
    return 0;
}

void abort(void)
{
    (void)raise(SIGABRT);
    _exit(STATUS_SIGNALLED + SIGABRT);
}

void libc_fatal(const char *reason)
{
    usys_log(reason, strlen(reason));
    abort();
}
