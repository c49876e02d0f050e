/* What the examples share, so that each shows only its own point. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <chcore/interface.h>
#include <chcore/service.h>

/* Gives the result of a call, or ends the program if that is an error. */
#define MUST(call) must((call), #call)

static inline long must(long result, const char *call)
{
    if (result < 0) {
        fprintf(stderr, "%s: %s\n", call, strerror((int)-result));
        exit(1);
    }
    return result;
}

/* Maps the start of a pmo wherever there is room. Gives the address, or a negated error. */
static inline long map_pmo(cap_t pmo, size_t size, uint32_t flags)
{
    return usys_vmspace_map(CAP_SELF_VMSPACE,
                            &(struct map_request){.size = size, .pmo = pmo, .flags = flags});
}
