/* Inside the system an error is a negated number. These turn one into what POSIX callers expect. */
#pragma once

#include <errno.h>

/* Sets errno from a negated error and gives -1. */
long posix_failure(long error) __attribute__((cold));

static inline long posix_result(long result)
{
    return __builtin_expect(result < 0, 0) ? posix_failure(result) : result;
}
