/*
 * Byte-range locks as POSIX's fcntl has them. An owner's locks on a file never overlap, and those
 * of one type that touch are one lock. Nothing here waits, or knows what an owner is.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define RANGES_BUCKETS 256
#define RANGES_MAX 65536
#define RANGES_OWNER_COUNTS 512
#define RANGES_PER_FILE_MAX 1024 /* of one owner */

enum range_type {
    RANGE_UNLOCKED,
    RANGE_SHARED,
    RANGE_EXCLUSIVE,
};

struct range {
    struct range *next;
    uint64_t owner;
    uint64_t start;
    uint64_t end; /* the first byte after it; more than `start` */
    uint32_t inode;
    enum range_type type;
};

/* All zero is an empty table. */
struct ranges {
    struct range *buckets[RANGES_BUCKETS];
    struct range *spares;
    uint32_t spare_count;
    uint32_t promised; /* of the spares */
    uint32_t count;    /* of locks, with those that are promised, as in `held` too */
    uint32_t held[RANGES_OWNER_COUNTS]; /* by the low bits of the owner */
};

/* Another owner's lock that stands in the way, the first after `after` if that is not NULL. */
const struct range *ranges_conflict(const struct ranges *ranges, const struct range *wanted,
                                    const struct range *after);

/*
 * Gives the bytes that type for that owner, whatever others hold. Gives 0 or -ENOLCK, which
 * it also gives if the owner might gain a lock and `may_gain` is false.
 */
int ranges_set(struct ranges *ranges, const struct range *wanted, bool may_gain);

/* Whether anybody has a lock on the file. */
bool ranges_any(const struct ranges *ranges, uint32_t inode);

/*
 * Sets room aside for `count` more locks, or gives false. Just after the promise has ended, half as
 * many calls of ranges_set_promised may follow, on a file that had no locks.
 */
bool ranges_promise(struct ranges *ranges, uint64_t owner, uint32_t count);
void ranges_end_promise(struct ranges *ranges, uint64_t owner, uint32_t count);
void ranges_set_promised(struct ranges *ranges, const struct range *wanted);

/* Gives all of one owner's locks to another, unless that has some already. */
void ranges_hand_over(struct ranges *ranges, uint64_t owner, uint64_t heir);

void ranges_release_file(struct ranges *ranges, uint64_t owner, uint32_t inode);
void ranges_release_owner(struct ranges *ranges, uint64_t owner);
void ranges_clear(struct ranges *ranges);
