/* The volume against the model: while it runs, and after a power failure at every write. */
#include <errno.h>
#include <stdlib.h>

#include <cases.h>

#include "workload.h"

#define SECTOR_BYTES 512
#define CRASH_STEPS 700

static bool matches_exactly(struct volume *volume, const struct model *model)
{
    return volume && model_matches(volume, model, model, model);
}

/* Whether the disk, as it is, passes the check and holds the model. */
static bool disk_holds(const struct disk *disk, const struct model *model)
{
    struct disk *copy = disk_over(disk);
    struct volume *volume = disk_mount(copy);
    bool holds = matches_exactly(volume, model);

    if (!volume)
        FAIL("refused: %s", refusal);
    volume_free(volume);
    disk_free(copy);
    return holds;
}

TEST(random_operations_agree_with_the_model)
{
    static struct workload work;
    unsigned times_full = 0;

    for (unsigned seed = 0; seed < 12 && !test_state.failed; seed++) {
        struct disk *disk = disk_formatted(seed % 3 ? DISK_LEAST_BLOCKS : 4096);

        disk->device.writes_sectors = seed % 2;
        random_seed(seed);
        workload_start(&work, disk_mount(disk));
        for (unsigned step = 0; step < 1500 && !test_state.failed; step++) {
            if (workload_step(&work) && step % 8 == 0)
                CHECK(disk_holds(disk, &work.model));
            if (step % 50 == 0 && !matches_exactly(work.volume, &work.model))
                FAIL("seed %u differs at step %u", seed, step);
        }
        times_full += work.times_full;
        volume_free(work.volume);
        disk_free(disk);
        model_forget_contents();
    }
    CHECK(times_full > 100);
}

/* models[n] is the state after n steps, and synced[n] the last of those known to be durable. */
struct history {
    struct model models[CRASH_STEPS + 1];
    unsigned synced[CRASH_STEPS + 1];
};

enum survivors {
    ALL,
    ONLY_THE_LAST,
    SOME_SECTORS,
    SURVIVOR_KINDS,
};

static void apply_unflushed(struct disk *disk, const struct event *events, size_t count,
                            enum survivors survivors)
{
    for (size_t i = survivors == ONLY_THE_LAST ? count - 1 : 0; i < count; i++) {
        unsigned char *bytes = disk_block(disk, events[i].block);
        unsigned sectors = survivors != SOME_SECTORS || random_below(2) ? 0xff
                           : random_below(2)                            ? random_below(0x100)
                                                                        : 0;

        for (size_t at = 0; sectors; at += SECTOR_BYTES, sectors >>= 1) {
            if (sectors & 1)
                memcpy(bytes + at, events[i].bytes + at, SECTOR_BYTES);
        }
    }
}

static void check_crashes(struct disk *durable, const struct event *events, size_t count,
                          const struct history *history, bool in_recovery);

/* The state must be one that the volume had between its last sync and the end of `step`. */
static void check_recovery(struct disk *crashed, uint32_t step, const struct history *history,
                           bool crash_again)
{
    const struct model *oldest = &history->models[history->synced[step]];
    const struct model *newest = &history->models[step + 1];
    const struct model *model = oldest;
    struct disk *disk = disk_over(crashed);

    disk->is_recording = crash_again;
    disk->step = step;

    struct volume *volume = disk_mount(disk);
    if (!volume)
        FAIL("after a crash in step %u: %s", step, refusal);
    while (volume && model <= newest && !model_matches(volume, model, oldest, newest))
        model++;
    if (model > newest)
        FAIL("a crash in step %u leaves a state that never was, or loses what was synced", step);
    volume_free(volume);
    check_crashes(crashed, disk->events, disk->event_count, history, true);
    disk_free(disk);
}

static void check_crashes(struct disk *durable, const struct event *events, size_t count,
                          const struct history *history, bool in_recovery)
{
    size_t flushed = 0;

    for (size_t i = 0; i < count && !test_state.failed; i++) {
        if (events[i].block == FLUSH) {
            apply_unflushed(durable, events + flushed, i - flushed, ALL);
            flushed = i + 1;
            continue;
        }
        for (int survivors = 0; survivors < SURVIVOR_KINDS; survivors++) {
            struct disk *crashed = disk_over(durable);
            apply_unflushed(crashed, events + flushed, i + 1 - flushed, survivors);
            check_recovery(crashed, events[i].step, history, !in_recovery && !random_below(200));
            disk_free(crashed);
        }
    }
}

TEST(a_crash_at_every_write_keeps_what_was_synced)
{
    static struct workload work;
    static struct history history;

    for (unsigned seed = 100; seed < 102; seed++) {
        struct disk *durable = disk_formatted(DISK_LEAST_BLOCKS);
        struct disk *blank = disk_formatted(DISK_LEAST_BLOCKS);
        struct disk *disk = disk_over(blank);

        random_seed(seed);
        disk->device.writes_sectors = durable->device.writes_sectors = seed % 2;
        disk->is_recording = true;
        workload_start(&work, disk_mount(disk));
        history.models[0] = work.model;
        for (uint32_t step = 0; step < CRASH_STEPS; step++) {
            disk->step = step;
            history.synced[step + 1] = workload_step(&work) ? step + 1 : history.synced[step];
            history.models[step + 1] = work.model;
        }
        volume_free(work.volume);
        CHECK(disk->writes > CRASH_STEPS / 2);
        check_crashes(durable, disk->events, disk->event_count, &history, false);
        disk_free(disk);
        disk_free(blank);
        disk_free(durable);
        model_forget_contents();
    }
}

TEST(a_small_change_writes_few_sectors_and_shows_nothing_that_the_block_held)
{
    static char old[DISK_BLOCK], expected[DISK_BLOCK] = "new";
    struct disk *disk = disk_formatted(DISK_LEAST_BLOCKS);

    disk->device.writes_sectors = true;

    struct volume *volume = disk_mount(disk);
    REQUIRE(volume);
    put_file(volume, "/old", memset(old, 'o', sizeof(old)), sizeof(old));
    CHECK_EQ(volume_sync(volume), 0);
    CHECK_EQ(volume_remove(volume, DISK_ROOT, "/old", false), 0);
    CHECK_EQ(volume_checkpoint(volume), 0);

    disk->sectors = 0;
    put_file(volume, "/new", "new", 3);
    CHECK_EQ(volume_sync(volume), 0);
    CHECK_EQ(disk->sectors, 2);

    long inode = volume_open(volume, DISK_ROOT, "/new", VOLUME_WRITE, 0);
    CHECK_EQ(volume_truncate(volume, inode, sizeof(expected)), 0);
    CHECK_EQ(volume_sync(volume), 0);
    volume_free(volume);
    volume = disk_mount(disk);
    CHECK(volume && file_holds(volume, "/new", expected, sizeof(expected)));
    volume_free(volume);
    disk_free(disk);
}

/* Each sector changes in turn, at its last byte; then the file's last block grows to be whole. */
TEST(rewriting_a_block_writes_the_sectors_that_differ)
{
    static char bytes[2 * DISK_BLOCK];
    struct disk *disk = disk_formatted(DISK_LEAST_BLOCKS);

    disk->device.writes_sectors = true;

    struct volume *volume = disk_mount(disk);
    REQUIRE(volume);
    put_file(volume, "/gone", bytes, sizeof(bytes)); /* leaves buffers that are all zero */
    CHECK_EQ(volume_remove(volume, DISK_ROOT, "/gone", false), 0);
    put_file(volume, "/file", bytes, DISK_BLOCK + 1);
    CHECK_EQ(volume_sync(volume), 0);

    long inode = volume_open(volume, DISK_ROOT, "/file", VOLUME_WRITE, 0);
    for (size_t end = SECTOR_BYTES; end <= DISK_BLOCK; end += SECTOR_BYTES) {
        bytes[end - 1] = 'x';
        disk->sectors = 0;
        CHECK_EQ(volume_write(volume, inode, bytes, DISK_BLOCK, &(uint64_t){0}), DISK_BLOCK);
        CHECK_EQ(volume_sync(volume), 0);
        CHECK_EQ(disk->sectors, 2);
    }
    CHECK_EQ(volume_write(volume, inode, bytes + DISK_BLOCK, DISK_BLOCK, &(uint64_t){DISK_BLOCK}),
             DISK_BLOCK);
    CHECK_EQ(volume_sync(volume), 0);
    volume_free(volume);
    volume = disk_mount(disk);
    CHECK(volume && file_holds(volume, "/file", bytes, sizeof(bytes)));
    volume_free(volume);
    disk_free(disk);
}

#define BATCH_FILES 100

static void make_files(struct volume *volume, char letter)
{
    for (unsigned i = 0; i < BATCH_FILES; i++) {
        char path[16];
        snprintf(path, sizeof(path), "/%c%u", letter, i);
        CHECK(put_file(volume, path, "", 0) >= 0);
    }
    CHECK_EQ(volume_sync(volume), 0);
}

static long count_files(const struct disk *disk)
{
    struct disk *copy = disk_over(disk);
    struct volume *volume = disk_mount(copy);
    long count = volume ? (long)volume_usage(volume).inodes - volume_usage(volume).free_inodes : 0;

    volume_free(volume);
    disk_free(copy);
    return count - 1;
}

/* Twice, so that the second torn transaction lies over what is left of the first. */
TEST(a_transaction_of_several_blocks_counts_whole_or_not_at_all)
{
    struct disk *disk = disk_formatted(4096);

    for (unsigned round = 0; round < 2; round++) {
        struct volume *volume = disk_mount(disk);
        unsigned char lost[DISK_BLOCK];

        REQUIRE(volume);
        memcpy(lost, disk_block(disk, DISK_LOG_AT + round), DISK_BLOCK);
        disk->writes = 0;
        make_files(volume, 'a' + round);
        volume_free(volume);
        CHECK(disk->writes > 2);
        CHECK_EQ(count_files(disk), BATCH_FILES);
        memcpy(disk_block(disk, DISK_LOG_AT + round), lost, DISK_BLOCK);
        CHECK_EQ(count_files(disk), 0);
    }
    disk_free(disk);
}

TEST(a_failing_disk_gives_eio_and_stays_consistent)
{
    static const char bytes[3 * DISK_BLOCK] = "new";
    struct disk *start = disk_formatted(DISK_LEAST_BLOCKS);
    struct volume *volume = disk_mount(start);
    long result = -EIO;

    put_file(volume, "/old", "old", 3);
    volume_sync(volume);
    volume_free(volume);
    for (unsigned calls = 0; result < 0; calls++) {
        struct disk *disk = disk_over(start);

        disk->calls_left = calls;
        volume = disk_mount(disk);
        if (volume && put_file(volume, "/new", bytes, sizeof(bytes)) >= 0)
            result = volume_checkpoint(volume);
        disk->calls_left = UINT64_MAX;
        if (volume && result < 0) {
            CHECK(strstr(volume_failure(volume), "Input/output error"));
            CHECK_EQ(volume_sync(volume), -EIO);
            CHECK_EQ(volume_remove(volume, DISK_ROOT, "/old", false), -EIO);
        }
        volume_free(volume);
        volume = disk_mount(disk);
        CHECK(volume && file_holds(volume, "/old", "old", 3));
        volume_free(volume);
        disk_free(disk);
    }
    disk_free(start);
}
