#include "map.h"

#include "cache.h"
#include "space.h"

/* A pointer on the way to a file's block, and that block's index among those below it. */
struct step {
    struct buffer *buffer;
    uint32_t *pointer;
    unsigned level;
    uint64_t index;
};

static uint32_t checked(struct volume *volume, uint32_t block)
{
    if (block && block < volume->data_at)
        volume_fail(volume, "corrupt: block %u is out of range", (unsigned)block);
    return block;
}

static void descend(struct step *step, struct buffer *buffer)
{
    step->level--;
    step->buffer = buffer;
    step->pointer = (uint32_t *)buffer->bytes + (step->index >> step->level * DISK_POINTER_BITS);
    step->index &= map_span(step->level) - 1;
}

/* Goes down as far as there are blocks. */
static inline struct step follow(struct volume *volume, struct inode inode, uint64_t index)
{
    if (index < DISK_DIRECT)
        return (struct step){inode.buffer, &inode.disk->map[index], 0, 0};

    struct step step = {inode.buffer, &inode.disk->map[DISK_DIRECT], 1, index - DISK_DIRECT};
    for (; step.index >= map_span(step.level); step.pointer++) {
        step.index -= map_span(step.level);
        if (++step.level > DISK_LEVELS)
            volume_fail(volume, "corrupt: a file is larger than any can be");
    }
    while (step.level && *step.pointer)
        descend(&step, cache_get(volume, checked(volume, *step.pointer)));
    return step;
}

uint32_t map_find(struct volume *volume, struct inode inode, uint64_t index)
{
    return checked(volume, *follow(volume, inode, index).pointer);
}

uint64_t map_hole(struct volume *volume, struct inode inode, uint64_t index)
{
    struct step step = follow(volume, inode, index);

    return *step.pointer ? 0 : map_span(step.level) - step.index;
}

static void count_blocks(struct volume *volume, struct inode inode, int change)
{
    inode.disk->blocks += change;
    log_change_field(volume, inode.buffer, &inode.disk->blocks);
}

static void point(struct volume *volume, struct buffer *buffer, uint32_t *pointer, uint32_t block)
{
    *pointer = block;
    log_change_field(volume, buffer, pointer);
}

uint32_t map_add(struct volume *volume, struct inode inode, uint64_t index)
{
    struct step step = follow(volume, inode, index);

    if (volume->space.free <= step.level)
        return 0;
    count_blocks(volume, inode, (int)step.level + 1);
    for (;;) {
        uint32_t block = space_allocate(volume);
        point(volume, step.buffer, step.pointer, block);
        if (!step.level)
            return block;
        descend(&step, log_new_block(volume, block));
    }
}

/*
 * Frees what is below `block` apart from the first `keep` blocks of the file there, and `block`
 * itself if that is none. An indirect block that goes is not changed, so it costs the log nothing.
 */
static void trim(struct volume *volume, struct inode inode, uint32_t block, unsigned level,
                 uint64_t keep)
{
    if (level) {
        struct buffer *buffer = cache_get(volume, checked(volume, block));
        uint32_t *pointers = (uint32_t *)buffer->bytes;
        uint64_t span = map_span(level - 1);

        for (uint64_t i = keep / span; i < DISK_POINTERS; i++) {
            if (!pointers[i])
                continue;
            uint64_t kept = keep - least(keep, i * span);
            trim(volume, inode, pointers[i], level - 1, kept);
            if (keep && !kept)
                point(volume, buffer, &pointers[i], 0);
        }
    }
    if (!keep) {
        space_give_back(volume, block);
        count_blocks(volume, inode, -1);
    }
}

void map_trim(struct volume *volume, struct inode inode, uint64_t keep)
{
    for (unsigned slot = 0; slot < DISK_DIRECT + DISK_LEVELS && inode.disk->blocks; slot++) {
        uint32_t *pointer = &inode.disk->map[slot];
        uint64_t span = map_span(map_level(slot));

        if (*pointer && keep < span) {
            trim(volume, inode, *pointer, map_level(slot), keep);
            if (!keep)
                point(volume, inode.buffer, pointer, 0);
        }
        keep -= least(keep, span);
    }
}
