/* Images that are not what they should be: each is refused with its reason, and not written to. */
#include <cases.h>

#include "disk.h"

/* The inodes of the sample, in the order in which it makes them. */
enum {
    OUTER = 2,
    INNER,
    SMALL,
    LARGE
};

struct sample {
    struct disk *disk;
    struct disk_super *super;
    unsigned char *bitmap;
    struct disk_inode *inodes;
};

/* Its log holds two transactions, which touch only the second block of inodes. */
static struct sample make_sample(void)
{
    static const char bytes[20 * DISK_BLOCK];
    struct disk *disk = disk_formatted(DISK_LEAST_BLOCKS);
    struct volume *volume = disk_mount(disk);
    struct disk_super *super = disk_block(disk, DISK_SUPER_AT);
    long last = 0;

    volume_make_directory(volume, DISK_ROOT, "/outer", 0755);
    volume_make_directory(volume, DISK_ROOT, "/outer/inner", 0755);
    put_file(volume, "/f1", "small", 5);
    put_file(volume, "/f2", bytes, sizeof(bytes));
    while (last < DISK_INODES_PER_BLOCK) {
        char path[40];
        snprintf(path, sizeof(path), "/outer/inner/%ld", last);
        last = put_file(volume, path, "", 0);
    }
    volume_checkpoint(volume);
    for (int size = 1; size <= 2; size++) {
        volume_truncate(volume, last, size);
        volume_sync(volume);
    }
    volume_free(volume);
    disk->writes = 0;
    return (struct sample){disk, super, disk_block(disk, DISK_LOG_AT + super->log_blocks),
                           disk_block(disk, DISK_LOG_AT + super->log_blocks + 1)};
}

/* A directory's entry, by its place among those of the first block. */
static struct disk_entry *entry(const struct sample *sample, uint32_t directory, int place)
{
    char *at = disk_block(sample->disk, sample->inodes[directory].map[0]);

    while (place--)
        at += ((struct disk_entry *)at)->span;
    return (struct disk_entry *)at;
}

static void expect_refusal(struct sample *sample, const char *reason)
{
    struct volume *volume = disk_mount(sample->disk);

    if (volume || !strstr(refusal, reason))
        FAIL("expected \"%s\", got \"%s\"", reason, volume ? "a volume" : refusal);
    CHECK_EQ(sample->disk->writes, 0);
    volume_free(volume);
    sample->disk->device.blocks = DISK_LEAST_BLOCKS;
    disk_free(sample->disk);
}

#define REFUSED(reason, ...)             \
    do {                                 \
        struct sample s = make_sample(); \
        __VA_ARGS__;                     \
        expect_refusal(&s, reason);      \
    } while (0)

TEST(a_foreign_newer_or_short_image_is_refused)
{
    REFUSED("not a ChCore file system", s.super->magic[0] = 'c');
    REFUSED("not a ChCore file system", s.disk->device.blocks = 0);
    REFUSED("version 2, which is newer", s.super->version = 2);
    REFUSED("superblock has a wrong checksum", s.super->inode_blocks++);
    REFUSED("impossible layout", s.super->log_blocks = UINT32_MAX,
            s.super->checksum = disk_super_checksum(s.super));
    REFUSED("cut short", s.disk->device.blocks--);
}

TEST(a_damaged_log_is_refused)
{
    REFUSED("log's head", ((char *)disk_block(s.disk, DISK_LOG_HEAD_AT))[0] ^= 1);
    REFUSED("lost a transaction", ((char *)disk_block(s.disk, DISK_LOG_AT))[60] ^= 1);
    REFUSED("block 0 is out of range", struct disk_log_block *log = disk_block(s.disk, DISK_LOG_AT);
            ((struct disk_record *)(log + 1))->block = 0; log->checksum = disk_log_checksum(log));
    REFUSED("record is cut short", struct disk_log_block *log = disk_block(s.disk, DISK_LOG_AT);
            log->bytes -= 8; log->checksum = disk_log_checksum(log));
}

TEST(damaged_metadata_is_refused)
{
    REFUSED("count of inode blocks", s.inodes[0].size = 1000);
    REFUSED("no root", s.inodes[DISK_ROOT].mode = DISK_FILE);
    REFUSED("unknown type", s.inodes[SMALL].mode = 0120777);
    REFUSED("impossible size", s.inodes[SMALL].size = UINT64_MAX);
    REFUSED("beyond its end", s.inodes[LARGE].size = 1);
    REFUSED("out of range", s.inodes[SMALL].map[0] = 1);
    REFUSED("another use", s.inodes[SMALL].map[0] = s.inodes[LARGE].map[3]);
    REFUSED("count of blocks", s.inodes[LARGE].blocks--);
    REFUSED("count of links", s.inodes[SMALL].links++);
    REFUSED("wrong parent", s.inodes[INNER].parent = DISK_ROOT);
    REFUSED("has a hole", s.inodes[OUTER].size *= 2);
    REFUSED("marked free", s.bitmap[s.inodes[SMALL].map[0] / 8] = 0);
    REFUSED("belongs to nothing", s.bitmap[DISK_LEAST_BLOCKS / 8 - 1] = 1);
    REFUSED("malformed entry", entry(&s, DISK_ROOT, 1)->span = 0);
    REFUSED("name twice", entry(&s, DISK_ROOT, 1)->name[1] = '2');
    REFUSED("not allowed", entry(&s, DISK_ROOT, 1)->name[0] = '/');
    REFUSED("not allowed", memset(entry(&s, DISK_ROOT, 1)->name, '.', 2));
    REFUSED("free or of another type", entry(&s, DISK_ROOT, 1)->inode = 60);
    REFUSED("cannot be reached", entry(&s, DISK_ROOT, 0)->inode = SMALL;
            entry(&s, DISK_ROOT, 0)->type = DISK_FILE >> DISK_TYPE_SHIFT; s.inodes[SMALL].links++;
            s.inodes[entry(&s, INNER, 0)->inode].links--; entry(&s, INNER, 0)->inode = OUTER;
            entry(&s, INNER, 0)->type = DISK_DIRECTORY >> DISK_TYPE_SHIFT;
            s.inodes[OUTER].parent = INNER);
}

TEST(random_damage_is_refused_or_harmless)
{
    struct sample sample = make_sample();
    const uint32_t bitmap_at = DISK_LOG_AT + sample.super->log_blocks;
    const uint32_t targets[] = {bitmap_at + 1, bitmap_at + 1, sample.inodes[DISK_ROOT].map[0],
                                sample.inodes[INNER].map[0], sample.inodes[LARGE].map[DISK_DIRECT]};
    unsigned refused = 0;

    random_seed(7);
    for (unsigned round = 0; round < 600; round++) {
        struct disk *disk = disk_over(sample.disk);
        unsigned char *bytes = disk_block(disk, targets[random_below(5)]);
        size_t at = random_below(random_below(2) ? 64 : 768);

        bytes[at] ^= 1 << random_below(8);

        struct volume *volume = disk_mount(disk);
        refused += !volume;
        CHECK(volume || disk->writes == 0);
        if (volume) {
            volume_remove(volume, DISK_ROOT, "/f2", false);
            volume_rename(volume, DISK_ROOT, "/outer/inner", DISK_ROOT, "/moved");
            CHECK(put_file(volume, "/new", "new", 3) == 3 && volume_sync(volume) == 0);
            volume_free(volume);
            volume = disk_mount(disk);
            CHECK(volume && file_holds(volume, "/new", "new", 3));
            volume_free(volume);
        }
        disk_free(disk);
    }
    CHECK(refused > 100 && refused < 600);
    disk_free(sample.disk);
}
