/* Units for deadlines and durations, which count nanoseconds, and the time of day in them. */
#pragma once

#include <chcore/slot.h>

#define NS_PER_US 1000ULL
#define NS_PER_MS 1000000ULL
#define NS_PER_SECOND 1000000000ULL

/* Since 1970. */
static inline uint64_t clock_unix_ns(void)
{
    return process_page()->boot_unix_seconds * NS_PER_SECOND + clock_now();
}
