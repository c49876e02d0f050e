/* Why the rewriter could not make a program fit for a domain. The strings are constants. */
#pragma once

#include <stdint.h>

struct obstacle {
    const char *reason;   /* NULL if there is no obstacle */
    const char *sequence; /* NULL if the reason concerns the whole file */
    uint64_t address;     /* of that sequence, in the image */
};
