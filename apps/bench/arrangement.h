/* Where things run: the P in the name of a case. */
#pragma once

#include <stdbool.h>

#include <uapi/types.h>

struct arrangement {
    const char *name;
    enum placement servers;
    enum placement applications;
};

/* Whether the boot option domains=direct has put plain calls in place of the gates. */
bool calls_are_direct(void);

/*
 * `user`, `kernel`, `shared` and `lifted`; or, where calls are direct, `direct` alone, so that no
 * figure without isolation goes by the name of one with it. The list ends with one that has no
 * name.
 */
const struct arrangement *possible_arrangements(void);

/* The placement's name, or "direct" for `kernel` where calls are so. */
const char *placement_in_case_name(enum placement placement);
