/*
 * Sharing one of a server's tables between its clients, so that a few cannot fill it.
 *
 * The server counts entries by connection. When the table is nearly full, the kernel judges each
 * request as it judges one for its own tables: a client is counted together with its whole job, and
 * must leave more to others the more that it holds. Call these under the lock of the table.
 */
#pragma once

#include <chcore/syscall.h>

/* All zero is an empty table. */
struct share {
    uint32_t used;
    uint32_t held[MAX_ENDPOINTS];
};

/* As share_allows, for a table that keeps the counts itself. */
static inline bool share_allows_counts(const uint32_t held[MAX_ENDPOINTS], uint32_t used,
                                       uint32_t capacity, badge_t badge, uint32_t amount)
{
    return (uint64_t)used + amount <= capacity - capacity / 4 ||
           usys_ipc_check_share(badge_endpoint(badge), held, capacity, amount) == 0;
}

/* Whether the client may have `amount` more of the `capacity` entries, which are 128 or more. */
static inline bool share_allows(const struct share *share, uint32_t capacity, badge_t badge,
                                uint32_t amount)
{
    return share_allows_counts(share->held, share->used, capacity, badge, amount);
}

/* Counts entries that the client has been given; a negative amount is given back. */
static inline void share_add(struct share *share, badge_t badge, int32_t amount)
{
    share->used += (uint32_t)amount;
    share->held[badge_endpoint(badge)] += (uint32_t)amount;
}

static inline uint32_t share_held(const struct share *share, badge_t badge)
{
    return share->held[badge_endpoint(badge)];
}
