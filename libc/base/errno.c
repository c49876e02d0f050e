#include <chcore/posix.h>

#include "base/local.h"

int *__errno(void)
{
    return &thread_local_state()->reent._errno;
}

long posix_failure(long error)
{
    errno = (int)-error;
    return -1;
}
