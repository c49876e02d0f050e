/* How newlib's streams ask about a terminal: with a guard, in a program that has handlers. */
#include <reent.h>
#include <unistd.h>

#include "signal/hooks.h"

int _isatty_r(struct _reent *reent __unused, int fd)
{
    return GUARDED(isatty, fd);
}
