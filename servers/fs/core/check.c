#include "check.h"

#include <stdlib.h>

#include "cache.h"
#include "directory.h"
#include "map.h"
#include "space.h"

#define REACHES_ROOT UINT32_MAX /* in names_seen, once that has been compared */

static _Noreturn void bad_inode(struct volume *volume, uint32_t number, const char *fault)
{
    volume_fail(volume, "corrupt: inode %u %s", (unsigned)number, fault);
}

static struct disk_inode copy_of(struct volume *volume, uint32_t number)
{
    cache_make_room(volume);
    return *inode_get(volume, number).disk;
}

static bool is_directory(const struct disk_inode *inode)
{
    return (inode->mode & DISK_TYPE_MASK) == DISK_DIRECTORY;
}

/* Claims and counts the blocks of a subtree, in which the file has `left` blocks before its end. */
static uint32_t claim(struct volume *volume, uint32_t number, uint32_t block, unsigned level,
                      uint64_t left)
{
    uint32_t pointers[DISK_POINTERS];
    uint32_t count = 1;

    if (block < volume->data_at || block >= volume->super.blocks)
        bad_inode(volume, number, "has a block that is out of range");
    if (!left)
        bad_inode(volume, number, "has a block beyond its end");
    if (!space_claim(volume, block))
        bad_inode(volume, number, "has a block that has another use");
    if (!level)
        return count;
    cache_make_room(volume);
    memcpy(pointers, cache_get(volume, block)->bytes, DISK_BLOCK);
    for (uint32_t i = 0; i < DISK_POINTERS; i++) {
        if (pointers[i])
            count += claim(volume, number, pointers[i], level - 1, left);
        left -= least(left, map_span(level - 1));
    }
    return count;
}

static void check_inode(struct volume *volume, uint32_t number, const struct disk_inode *inode)
{
    uint32_t type = inode->mode & ~DISK_PERMISSIONS;
    uint64_t left = blocks_for(inode->size);
    uint32_t blocks = 0;

    if (type != DISK_FILE && type != DISK_DIRECTORY)
        bad_inode(volume, number, "is of an unknown type");
    if (inode->size > (is_directory(inode) ? DISK_DIRECTORY_MAX : DISK_FILE_MAX) ||
        (is_directory(inode) && inode->size % DISK_BLOCK))
        bad_inode(volume, number, "has an impossible size");
    for (unsigned slot = 0; slot < DISK_DIRECT + DISK_LEVELS; slot++) {
        if (inode->map[slot])
            blocks += claim(volume, number, inode->map[slot], map_level(slot), left);
        left -= least(left, map_span(map_level(slot)));
    }
    if (blocks != inode->blocks)
        bad_inode(volume, number, "has a wrong count of blocks");
    inode_note_type(&volume->inodes.nodes[number], inode);
}

static void check_entry(struct volume *volume, uint32_t directory, uint32_t offset,
                        const struct disk_entry *entry)
{
    struct name name = {entry->name, entry->length};
    struct place place;

    if (!name_is_valid(name) || memchr(name.text, '/', name.length) ||
        memchr(name.text, '\0', name.length))
        bad_inode(volume, directory, "holds a name that is not allowed");
    if (entry->inode >= volume->inodes.count || entry->inode == DISK_ROOT)
        bad_inode(volume, directory, "names an inode that is out of range");

    struct disk_inode inode = copy_of(volume, entry->inode);
    if (!inode.mode || inode.mode >> DISK_TYPE_SHIFT != entry->type)
        bad_inode(volume, directory, "names an inode that is free or of another type");
    if (is_directory(&inode) && inode.parent != directory)
        bad_inode(volume, entry->inode, "has the wrong parent");
    if (names_reserve(&volume->names) < 0)
        volume_fail(volume, VOLUME_NO_MEMORY);
    directory_find(volume, directory, name, &place);
    if (place.inode)
        bad_inode(volume, directory, "holds a name twice");
    place.slot.offset = offset;
    names_add(&volume->names, place.slot);
    volume->inodes.nodes[directory].entries++;
    volume->inodes.nodes[entry->inode].names_seen++;
    volume->inodes.nodes[entry->inode].name_offset = offset;
}

static void check_directory(struct volume *volume, uint32_t number, uint32_t blocks)
{
    struct node *node = &volume->inodes.nodes[number];

    node->blocks = blocks;
    node->room = malloc((blocks + 1) * sizeof(*node->room));
    if (!node->room)
        volume_fail(volume, VOLUME_NO_MEMORY);
    for (uint32_t i = 0; i < blocks; i++) {
        _Alignas(uint64_t) unsigned char bytes[DISK_BLOCK];
        const struct disk_entry *entry;

        cache_make_room(volume);
        struct buffer copy = *directory_block(volume, number, (uint64_t)i * DISK_BLOCK);
        copy.bytes = memcpy(bytes, copy.bytes, DISK_BLOCK);
        node->room[i] = DISK_BLOCK;
        for (uint32_t at = 0; at < DISK_BLOCK; at += entry->span) {
            entry = directory_entry(volume, &copy, at);
            if (entry->inode)
                check_entry(volume, number, i * DISK_BLOCK + at, entry);
        }
    }
}

static void check_links(struct volume *volume, uint32_t number, const struct disk_inode *inode)
{
    const struct node *node = &volume->inodes.nodes[number];

    if (inode->links != node->names_seen + (number == DISK_ROOT) ||
        inode->links > (is_directory(inode) ? 1 : DISK_LINKS_MAX))
        bad_inode(volume, number, "has a wrong count of links");
    if (!inode->links && node->entries)
        bad_inode(volume, number, "has entries but no name");
}

/* Each directory has one name by now, so only a ring of them can be cut off from the root. */
static void check_reachable(struct volume *volume, uint32_t number)
{
    struct node *nodes = volume->inodes.nodes;
    uint32_t steps = 0;

    for (uint32_t at = number; nodes[at].names_seen != REACHES_ROOT;) {
        at = copy_of(volume, at).parent;
        if (at >= volume->inodes.count || ++steps > volume->inodes.count)
            bad_inode(volume, number, "cannot be reached from the root");
    }
    for (uint32_t at = number; steps-- && at < volume->inodes.count;) {
        nodes[at].names_seen = REACHES_ROOT;
        at = copy_of(volume, at).parent;
    }
}

static void start_inodes(struct volume *volume)
{
    uint64_t blocks =
        ((const struct disk_inode *)cache_get(volume, volume->inodes_at)->bytes)->size;

    if (!blocks || blocks > volume->super.inode_blocks)
        volume_fail(volume, "corrupt: the count of inode blocks is impossible");
    if (inodes_extend(volume, blocks * DISK_INODES_PER_BLOCK) < 0 ||
        names_reserve(&volume->names) < 0)
        volume_fail(volume, VOLUME_NO_MEMORY);

    struct disk_inode root = copy_of(volume, DISK_ROOT);
    if (!is_directory(&root) || root.parent != DISK_ROOT)
        volume_fail(volume, "corrupt: there is no root directory");
}

void check_volume(struct volume *volume)
{
    struct inodes *inodes = &volume->inodes;

    space_start(volume);
    start_inodes(volume);
    for (uint32_t number = inodes->count - 1; number >= DISK_ROOT; number--) {
        struct disk_inode inode = copy_of(volume, number);
        if (!inode.mode) {
            inodes_add_free(volume, number);
            continue;
        }
        inodes->files++;
        check_inode(volume, number, &inode);
        if (is_directory(&inode))
            check_directory(volume, number, inode.size / DISK_BLOCK);
    }
    space_compare(volume);
    for (uint32_t number = DISK_ROOT; number < inodes->count; number++) {
        struct disk_inode inode = copy_of(volume, number);
        if (inode.mode)
            check_links(volume, number, &inode);
    }
    inodes->nodes[DISK_ROOT].names_seen = REACHES_ROOT;
    for (uint32_t number = DISK_ROOT; number < inodes->count; number++) {
        if (inodes->nodes[number].room && inodes->nodes[number].names_seen)
            check_reachable(volume, number);
    }
}
