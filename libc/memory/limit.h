/* The resource limits on memory. */
#pragma once

#include <stddef.h>

/* -ENOMEM if `size` more bytes would pass RLIMIT_AS or RLIMIT_DATA. */
long memory_check_limit(size_t size);
