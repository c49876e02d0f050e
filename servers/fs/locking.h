/* The checks on a lock that a client wants, whether by a call or under a lease. */
#pragma once

#include <fcntl.h>

#include "handle.h"

/* Sets the range's type from fcntl's. False if that or its bounds make no sense. */
static inline bool complete_range(struct range *range, uint32_t type)
{
    range->type = type == F_RDLCK   ? RANGE_SHARED
                  : type == F_WRLCK ? RANGE_EXCLUSIVE
                                    : RANGE_UNLOCKED;
    return (range->type != RANGE_UNLOCKED || type == F_UNLCK) && range->start < range->end &&
           range->end <= FS_LOCK_TO_END;
}

static inline bool may_hold(const struct open_file *file, const struct range *range)
{
    return range->type == RANGE_UNLOCKED ||
           file->flags & (range->type == RANGE_SHARED ? FS_READ : FS_WRITE);
}

_Static_assert(RANGES_OWNER_COUNTS >= MAX_ENDPOINTS && 0x1000 % RANGES_OWNER_COUNTS == 0,
               "a badge's locks are counted under its endpoint");

static inline bool may_gain_locks(const struct ranges *ranges, badge_t owner, uint32_t count)
{
    return share_allows_counts(ranges->held, ranges->count, RANGES_MAX, owner, count);
}
