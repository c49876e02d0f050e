/* Byte-range locks against a model that keeps a type for every byte. */
#include <errno.h>

#include <cases.h>

#include "disk.h"
#include "servers/fs/ranges.h"

#define OWNERS 3
#define FILES 2
#define BYTES 24

static enum range_type model[FILES][OWNERS][BYTES];

static bool model_conflicts(unsigned file, const struct range *wanted)
{
    for (unsigned owner = 0; owner < OWNERS && wanted->type; owner++) {
        for (uint64_t at = wanted->start; at < wanted->end && owner != wanted->owner; at++) {
            enum range_type held = model[file][owner][at];
            if (held == RANGE_EXCLUSIVE || (held && wanted->type == RANGE_EXCLUSIVE))
                return true;
        }
    }
    return false;
}

/* Locks that touch are merged, so there must be exactly one for each run of a type. */
static unsigned model_runs(void)
{
    unsigned runs = 0;

    for (unsigned row = 0; row < FILES * OWNERS; row++) {
        const enum range_type *types = model[row / OWNERS][row % OWNERS];
        for (unsigned at = 0; at < BYTES; at++)
            runs += types[at] && (at == 0 || types[at - 1] != types[at]);
    }
    return runs;
}

TEST(locks_agree_with_the_model)
{
    static struct ranges ranges;

    random_seed(3);
    for (unsigned step = 0; step < 100000; step++) {
        unsigned file = random_below(FILES);
        struct range wanted = {.inode = file * RANGES_BUCKETS, .start = random_below(BYTES)};

        wanted.end = wanted.start + 1 + random_below(BYTES - wanted.start);
        wanted.owner = random_below(OWNERS);
        wanted.type = random_below(3);

        bool conflicts = ranges_conflict(&ranges, &wanted, NULL);
        REQUIRE(conflicts == model_conflicts(file, &wanted));
        if (!random_below(20)) {
            ranges_release_file(&ranges, wanted.owner, wanted.inode);
            memset(model[file][wanted.owner], 0, sizeof(model[0][0]));
        } else if (!conflicts) {
            CHECK_EQ(ranges_set(&ranges, &wanted, true), 0);
            for (uint64_t at = wanted.start; at < wanted.end; at++)
                model[file][wanted.owner][at] = wanted.type;
        }
        REQUIRE(ranges.count == model_runs());
    }
    ranges_clear(&ranges);
}

TEST(too_many_locks_give_enolck_but_can_be_released)
{
    static struct ranges ranges;
    struct range lock = {.type = RANGE_SHARED};

    for (uint64_t i = 0; i <= RANGES_PER_FILE_MAX; i++) {
        lock.start = 4 * i;
        lock.end = 4 * i + 3;
        CHECK_EQ(ranges_set(&ranges, &lock, true), i < RANGES_PER_FILE_MAX ? 0 : -ENOLCK);
    }
    CHECK_EQ(ranges_set(&ranges, &(struct range){.start = 1, .end = 2}, true), -ENOLCK);
    CHECK_EQ(ranges_set(&ranges, &(struct range){.end = UINT64_MAX}, true), 0);
    CHECK_EQ(ranges.count, 0);
    ranges_clear(&ranges);
}
