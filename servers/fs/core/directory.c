#include "directory.h"

#include <stdlib.h>

#include "cache.h"
#include "map.h"

#define DIRECTORY_TYPE (DISK_DIRECTORY >> DISK_TYPE_SHIFT)
#define FILE_TYPE (DISK_FILE >> DISK_TYPE_SHIFT)

/* Positions for volume_list. From AT_ENTRIES on, they count the directory's bytes. */
enum {
    AT_DOT,
    AT_DOT_DOT,
    AT_ENTRIES,
};

bool name_is_valid(struct name name)
{
    return name.length > 2 ||
           (name.length && (name.text[0] != '.' || name.text[name.length - 1] != '.'));
}

struct buffer *directory_block(struct volume *volume, uint32_t directory, uint64_t offset)
{
    uint32_t block = map_find(volume, inode_get(volume, directory), offset / DISK_BLOCK);

    if (!block)
        volume_fail(volume, "corrupt: directory %u has a hole", (unsigned)directory);
    return cache_get(volume, block);
}

struct disk_entry *directory_entry(struct volume *volume, struct buffer *buffer, size_t offset)
{
    struct disk_entry *entry = (struct disk_entry *)(buffer->bytes + offset);

    if (entry->span < sizeof(*entry) + entry->length || entry->span % DISK_ENTRY_ALIGNMENT ||
        entry->span > DISK_BLOCK - offset)
        volume_fail(volume, "corrupt: directory block %u has a malformed entry",
                    (unsigned)buffer->block);
    return entry;
}

void directory_find(struct volume *volume, uint32_t directory, struct name name,
                    struct place *place)
{
    uint32_t hash = names_hash(volume, directory, name);
    const struct name_slot *slot;

    *place = (struct place){.name = name, .slot = {hash, directory, 0}};
    for (uint32_t step = 0; (slot = names_probe(&volume->names, hash, step))->directory; step++) {
        if (slot->hash != hash || slot->directory != directory)
            continue;

        struct buffer *buffer = directory_block(volume, directory, slot->offset);
        const struct disk_entry *entry = directory_entry(volume, buffer, slot->offset % DISK_BLOCK);
        if (entry->length == name.length && memcmp(entry->name, name.text, name.length) == 0) {
            place->slot.offset = slot->offset;
            place->inode = entry->inode;
            place->is_directory = entry->type == DIRECTORY_TYPE;
            return;
        }
    }
}

static void set_unused(struct volume *volume, struct buffer *buffer, size_t offset, size_t span)
{
    struct disk_entry *entry = (struct disk_entry *)(buffer->bytes + offset);

    *entry = (struct disk_entry){.span = (uint16_t)span};
    log_change_field(volume, buffer, entry);
}

/*
 * Makes an unused entry of exactly `span` bytes out of the first gap that holds one, and gives its
 * offset. If there is none, gives -1 and corrects `room`.
 */
static long carve(struct volume *volume, struct buffer *buffer, size_t span, uint16_t *room)
{
    size_t largest = 0;
    size_t gap = 0;

    for (size_t at = 0; at < DISK_BLOCK;) {
        const struct disk_entry *entry = directory_entry(volume, buffer, at);

        at += entry->span;
        gap = entry->inode ? 0 : gap + entry->span;
        if (gap >= span) {
            set_unused(volume, buffer, at - gap, span);
            if (gap > span)
                set_unused(volume, buffer, at - gap + span, gap - span);
            return (long)(at - gap);
        }
        if (gap > largest)
            largest = gap;
    }
    *room = (uint16_t)largest;
    return -1;
}

static int grow(struct volume *volume, uint32_t directory)
{
    struct inode inode = inode_get(volume, directory);
    struct node *node = &volume->inodes.nodes[directory];
    size_t blocks = inode.disk->size / DISK_BLOCK;

    if (inode.disk->size >= DISK_DIRECTORY_MAX)
        return -ENOSPC;

    uint16_t *room = realloc(node->room, (blocks + 1) * sizeof(*room));
    if (!room)
        return -ENOMEM;
    node->room = room;

    uint32_t block = map_add(volume, inode, blocks);
    if (!block)
        return -ENOSPC;
    set_unused(volume, log_new_block(volume, block), 0, DISK_BLOCK);
    room[blocks] = DISK_BLOCK;
    node->blocks = blocks + 1;
    inode.disk->size += DISK_BLOCK;
    inode_changed(volume, inode);
    return 0;
}

/* Gives the offset of an unused entry that fits the name. */
static long make_entry(struct volume *volume, uint32_t directory, struct name name)
{
    struct node *node = &volume->inodes.nodes[directory];
    size_t span = (sizeof(struct disk_entry) + name.length + DISK_ENTRY_ALIGNMENT - 1) /
                  DISK_ENTRY_ALIGNMENT * DISK_ENTRY_ALIGNMENT;

    for (size_t i = 0;; i++) {
        int error = i == node->blocks ? grow(volume, directory) : 0;
        if (error < 0)
            return error;
        if (node->room[i] < span)
            continue;

        cache_make_room(volume);
        struct buffer *buffer = directory_block(volume, directory, i * DISK_BLOCK);
        long offset = carve(volume, buffer, span, &node->room[i]);
        if (offset >= 0)
            return (long)(i * DISK_BLOCK) + offset;
    }
}

int directory_set(struct volume *volume, const struct place *place, uint32_t inode,
                  bool is_directory)
{
    struct name_slot slot = place->slot;

    if (!place->inode) {
        long offset = names_reserve(&volume->names);
        if (offset == 0)
            offset = make_entry(volume, slot.directory, place->name);
        if (offset < 0)
            return (int)offset;
        slot.offset = (uint32_t)offset;
        names_add(&volume->names, slot);
        volume->inodes.nodes[slot.directory].entries++;
    }

    struct buffer *buffer = directory_block(volume, slot.directory, slot.offset);
    struct disk_entry *entry = (struct disk_entry *)(buffer->bytes + slot.offset % DISK_BLOCK);
    volume->inodes.nodes[inode].name_offset = slot.offset;
    entry->inode = inode;
    entry->type = is_directory ? DIRECTORY_TYPE : FILE_TYPE;
    entry->length = (uint8_t)place->name.length;
    memcpy(entry->name, place->name.text, place->name.length);
    log_change(volume, buffer, entry, sizeof(*entry) + place->name.length);
    inode_modified(volume, inode_get(volume, slot.directory));
    return 0;
}

void directory_clear(struct volume *volume, const struct place *place)
{
    struct name_slot slot = place->slot;
    struct node *node = &volume->inodes.nodes[slot.directory];
    struct buffer *buffer = directory_block(volume, slot.directory, slot.offset);
    size_t within = slot.offset % DISK_BLOCK;

    set_unused(volume, buffer, within, directory_entry(volume, buffer, within)->span);
    names_remove(&volume->names, slot);
    node->room[slot.offset / DISK_BLOCK] = DISK_BLOCK;
    node->entries--;
    inode_modified(volume, inode_get(volume, slot.directory));
}

/* A position may be stale or made up, so each block is read from its start. */
static void list_entries(struct volume *volume, uint32_t directory, uint64_t from,
                         bool (*visit)(void *, const struct volume_entry *), void *context)
{
    uint64_t size = (uint64_t)volume->inodes.nodes[directory].blocks * DISK_BLOCK;

    for (uint64_t start = from - from % DISK_BLOCK; start < size; start += DISK_BLOCK) {
        cache_make_room(volume);

        struct buffer *buffer = directory_block(volume, directory, start);
        const struct disk_entry *entry;
        for (size_t at = 0; at < DISK_BLOCK; at += entry->span) {
            entry = directory_entry(volume, buffer, at);
            if (!entry->inode || start + at < from)
                continue;

            struct volume_entry found = {entry->inode, (uint32_t)entry->type << DISK_TYPE_SHIFT,
                                         AT_ENTRIES + start + at + 1, entry->name, entry->length};
            if (volume_stands_for(volume, entry->inode))
                found.mode = volume_stands_for(volume, entry->inode);
            if (!visit(context, &found))
                return;
        }
    }
}

int volume_list(struct volume *volume, uint32_t number, uint64_t position,
                bool (*visit)(void *context, const struct volume_entry *entry), void *context)
{
    VOLUME_ENTER(volume);
    cache_make_room(volume);

    struct inode inode = inode_get(volume, number);
    const struct volume_entry dots[] = {
        {number, DISK_DIRECTORY, AT_DOT_DOT, ".", 1},
        {inode.disk->parent, DISK_DIRECTORY, AT_ENTRIES, "..", 2},
    };
    if (!inode_is_directory(inode))
        return -ENOTDIR;
    if (!inode.disk->links)
        return 0;

    uint64_t at = position;
    for (; at < AT_ENTRIES; at++) {
        if (!visit(context, &dots[at]))
            return 0;
    }
    list_entries(volume, number, at - AT_ENTRIES, visit, context);
    return 0;
}
