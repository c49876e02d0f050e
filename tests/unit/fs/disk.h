/* A disk in memory, which can record what it is told and can fail. */
#pragma once

#include "servers/fs/core/volume.h"

#define FLUSH UINT32_MAX

struct event {
    uint32_t block; /* or FLUSH */
    uint32_t step;
    unsigned char *bytes;
};

struct disk {
    struct device device;
    unsigned char **blocks;   /* NULL where nothing was written */
    const struct disk *below; /* what shows there; without it, junk */
    uint64_t reads;
    uint64_t writes;
    uint64_t sectors;    /* in those */
    uint64_t calls_left; /* after which every call fails */
    bool is_recording;
    uint32_t step; /* for the events */
    struct event *events;
    size_t event_count;
};

struct disk *disk_new(uint32_t blocks);
struct disk *disk_formatted(uint32_t blocks);

/* A copy, for as long as `below` does not change. */
struct disk *disk_over(const struct disk *below);
void disk_free(struct disk *disk);

/* The block's bytes, to read or change. */
void *disk_block(struct disk *disk, uint32_t block);

/* NULL if it is refused; the reason is then in `refusal`. */
struct volume *disk_mount(struct disk *disk);
extern char refusal[VOLUME_REASON_BYTES];

void random_seed(uint64_t seed);
uint32_t random_below(uint32_t bound);

/* Makes or replaces a file. Gives what the last call on the volume gave. */
long put_file(struct volume *volume, const char *path, const void *bytes, size_t size);
bool file_holds(struct volume *volume, const char *path, const void *bytes, size_t size);
