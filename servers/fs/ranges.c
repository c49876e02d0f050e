#include "ranges.h"

#include <errno.h>
#include <stdlib.h>

static bool overlap(const struct range *a, const struct range *b)
{
    return a->start < b->end && b->start < a->end;
}

static bool are_kin(const struct range *a, const struct range *b)
{
    return a->owner == b->owner && a->inode == b->inode;
}

const struct range *ranges_conflict(const struct ranges *ranges, const struct range *wanted,
                                    const struct range *after)
{
    const struct range *held =
        after ? after->next : ranges->buckets[wanted->inode % RANGES_BUCKETS];

    if (wanted->type == RANGE_UNLOCKED)
        return NULL;
    for (; held; held = held->next) {
        if (held->owner != wanted->owner && held->inode == wanted->inode && overlap(held, wanted) &&
            (held->type == RANGE_EXCLUSIVE || wanted->type == RANGE_EXCLUSIVE))
            break;
    }
    return held;
}

bool ranges_any(const struct ranges *ranges, uint32_t inode)
{
    const struct range *held = ranges->buckets[inode % RANGES_BUCKETS];

    while (held && held->inode != inode)
        held = held->next;
    return held != NULL;
}

static void insert(struct ranges *ranges, struct range **link, struct range contents)
{
    struct range *range = ranges->spares;

    ranges->spares = range->next;
    ranges->spare_count--;
    ranges->count++;
    ranges->held[contents.owner % RANGES_OWNER_COUNTS]++;
    *range = contents;
    range->next = *link;
    *link = range;
}

static void discard(struct ranges *ranges, struct range **link)
{
    struct range *range = *link;

    *link = range->next;
    range->next = ranges->spares;
    ranges->spares = range;
    ranges->spare_count++;
    ranges->count--;
    ranges->held[range->owner % RANGES_OWNER_COUNTS]--;
}

static bool have_spares(struct ranges *ranges, uint32_t count)
{
    for (; ranges->spare_count < ranges->promised + count; ranges->spare_count++) {
        struct range *spare = malloc(sizeof(*spare));
        if (!spare)
            return false;
        spare->next = ranges->spares;
        ranges->spares = spare;
    }
    return true;
}

bool ranges_promise(struct ranges *ranges, uint64_t owner, uint32_t count)
{
    if (ranges->count + count > RANGES_MAX || !have_spares(ranges, count))
        return false;
    ranges->promised += count;
    ranges->count += count;
    ranges->held[owner % RANGES_OWNER_COUNTS] += count;
    return true;
}

void ranges_end_promise(struct ranges *ranges, uint64_t owner, uint32_t count)
{
    ranges->promised -= count;
    ranges->count -= count;
    ranges->held[owner % RANGES_OWNER_COUNTS] -= count;
}

/* Giving up locks always works, unless that splits one. */
static bool may_set(struct ranges *ranges, const struct range *wanted, bool may_gain)
{
    bool adds = wanted->type != RANGE_UNLOCKED;
    unsigned count = 0;

    for (const struct range *held = ranges->buckets[wanted->inode % RANGES_BUCKETS]; held;
         held = held->next) {
        if (are_kin(held, wanted)) {
            count++;
            adds |= held->start < wanted->start && held->end > wanted->end;
        }
    }
    /* A change adds two locks at most: itself, and the far end of one that it splits. */
    return !adds || (may_gain && count < RANGES_PER_FILE_MAX && ranges->count < RANGES_MAX &&
                     have_spares(ranges, 2));
}

void ranges_set_promised(struct ranges *ranges, const struct range *wanted)
{
    struct range **link = &ranges->buckets[wanted->inode % RANGES_BUCKETS];
    struct range merged = *wanted;

    while (*link) {
        struct range *held = *link;

        if (!are_kin(held, wanted) || held->end < wanted->start || held->start > wanted->end) {
            link = &held->next;
        } else if (held->type == wanted->type) {
            merged.start = held->start < merged.start ? held->start : merged.start;
            merged.end = held->end > merged.end ? held->end : merged.end;
            discard(ranges, link);
        } else if (held->start < wanted->start) {
            if (held->end > wanted->end)
                insert(ranges, &held->next,
                       (struct range){NULL, held->owner, wanted->end, held->end, held->inode,
                                      held->type});
            held->end = wanted->start;
            link = &held->next;
        } else if (held->end > wanted->end) {
            held->start = wanted->end;
            link = &held->next;
        } else {
            discard(ranges, link);
        }
    }
    if (wanted->type != RANGE_UNLOCKED)
        insert(ranges, link, merged);
}

int ranges_set(struct ranges *ranges, const struct range *wanted, bool may_gain)
{
    if (!may_set(ranges, wanted, may_gain))
        return -ENOLCK;
    ranges_set_promised(ranges, wanted);
    return 0;
}

void ranges_hand_over(struct ranges *ranges, uint64_t owner, uint64_t heir)
{
    if (ranges->held[heir % RANGES_OWNER_COUNTS])
        return;
    for (unsigned bucket = 0; bucket < RANGES_BUCKETS; bucket++) {
        for (struct range *held = ranges->buckets[bucket]; held; held = held->next) {
            if (held->owner != owner)
                continue;
            held->owner = heir;
            ranges->held[owner % RANGES_OWNER_COUNTS]--;
            ranges->held[heir % RANGES_OWNER_COUNTS]++;
        }
    }
}

void ranges_release_file(struct ranges *ranges, uint64_t owner, uint32_t inode)
{
    for (struct range **link = &ranges->buckets[inode % RANGES_BUCKETS]; *link;) {
        if ((*link)->owner == owner && (*link)->inode == inode)
            discard(ranges, link);
        else
            link = &(*link)->next;
    }
}

void ranges_release_owner(struct ranges *ranges, uint64_t owner)
{
    for (unsigned bucket = 0; bucket < RANGES_BUCKETS && ranges->count; bucket++) {
        for (struct range **link = &ranges->buckets[bucket]; *link;) {
            if ((*link)->owner == owner)
                discard(ranges, link);
            else
                link = &(*link)->next;
        }
    }
}

void ranges_clear(struct ranges *ranges)
{
    for (unsigned bucket = 0; bucket < RANGES_BUCKETS; bucket++) {
        while (ranges->buckets[bucket])
            discard(ranges, &ranges->buckets[bucket]);
    }
    while (ranges->spares) {
        struct range *spare = ranges->spares;
        ranges->spares = spare->next;
        free(spare);
    }
    ranges->spare_count = 0;
}
