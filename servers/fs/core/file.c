/* The calls that take an inode: a file's bytes, size and attributes. */
#include "cache.h"
#include "map.h"

#define TRANSFER_BLOCKS (DEVICE_LIST_MAX + 1) /* a transfer need not begin where a block does */

/* Ends each use of a file's blocks while the page cache is off. */
OUT_OF_LINE static void let_go(struct volume *volume, struct inode inode, uint64_t offset,
                               size_t size)
{
    cache_send_dirty(volume);
    for (uint64_t index = offset / DISK_BLOCK; index < blocks_for(offset + size); index++)
        cache_drop(volume, map_find(volume, inode, index));
}

/* In a function with VOLUME_ENTER, gcc keeps the variables in memory, so the work is apart. */
OUT_OF_LINE static long read_bytes(struct volume *volume, struct inode inode, unsigned char *bytes,
                                   size_t size, uint64_t offset)
{
    uint32_t blocks[TRANSFER_BLOCKS];
    size_t within = offset % DISK_BLOCK;
    uint32_t count = blocks_for(within + size);
    size_t done = 0;

    for (uint32_t i = 0; i < count; i++)
        blocks[i] = map_find(volume, inode, offset / DISK_BLOCK + i);
    if (count > 1)
        cache_load(volume, blocks, count);
    for (uint32_t i = 0; i < count; i++, within = 0) {
        size_t piece = least(size - done, DISK_BLOCK - within);
        if (blocks[i])
            memcpy(bytes + done, cache_get(volume, blocks[i])->bytes + within, piece);
        else
            memset(bytes + done, 0, piece);
        done += piece;
    }
    if (!volume->cache.keeps_pages)
        let_go(volume, inode, offset, done);
    return (long)done;
}

long volume_read(struct volume *volume, uint32_t number, void *bytes, size_t size, uint64_t offset)
{
    VOLUME_ENTER(volume);
    cache_make_room(volume);

    struct inode inode = inode_get(volume, number);
    if (inode_is_directory(inode))
        return -EISDIR;
    if (offset >= inode.disk->size || !size)
        return 0;
    return read_bytes(volume, inode, bytes,
                      least(least(size, VOLUME_IO_MAX), inode.disk->size - offset), offset);
}

/*
 * The last block is cleared when the file grows over it. Doing that when the file shrinks would
 * destroy bytes that a power failure may still give back.
 */
OUT_OF_LINE static void clear_tail(struct volume *volume, struct inode inode)
{
    uint32_t used = inode.disk->size % DISK_BLOCK;
    uint32_t block = used ? map_find(volume, inode, inode.disk->size / DISK_BLOCK) : 0;

    if (!block)
        return;

    struct buffer *buffer = cache_get(volume, block);
    memset(buffer->bytes + used, 0, DISK_BLOCK - used);
    cache_mark_dirty(volume, buffer, used, DISK_BLOCK);
    if (!volume->cache.keeps_pages)
        let_go(volume, inode, inode.disk->size, 1);
}

/*
 * Fills a hole with a block, for a write of `size` bytes within it; NULL if the disk is full. What
 * lies beyond the end of the file means nothing, so it is cleared only if it must be written.
 */
OUT_OF_LINE static struct buffer *add_block(struct volume *volume, struct inode inode,
                                            uint64_t offset, uint32_t size)
{
    uint32_t block = map_add(volume, inode, offset / DISK_BLOCK);
    uint32_t start = offset % DISK_BLOCK;
    uint32_t end = start + size;

    if (!block)
        return NULL;

    struct buffer *buffer = cache_get_unread(volume, block);
    if (start)
        memset(buffer->bytes, 0, start);
    if (end < DISK_BLOCK && (offset + size < inode.disk->size || !volume->device->writes_sectors)) {
        memset(buffer->bytes + end, 0, DISK_BLOCK - end);
        end = DISK_BLOCK;
    }
    cache_mark_dirty(volume, buffer, 0, end);
    return buffer;
}

/* A word of each is compared first, so that new contents cost next to nothing more. */
static bool is_sector_equal(const struct buffer *buffer, const unsigned char *bytes, uint32_t at)
{
    typedef long long vector __attribute__((vector_size(16), may_alias));
    typedef vector unaligned_vector __attribute__((aligned(1)));
    const vector *old = (const vector *)(buffer->bytes + at);
    const unaligned_vector *new = (const unaligned_vector *)(bytes + at);
    vector differs = {0};

    if (old[0][0] != new[0][0])
        return false;
#pragma GCC unroll 32
    for (size_t i = 0; i < DEVICE_SECTOR / sizeof(vector); i++)
        differs |= new[i] ^ old[i];
    return !(differs[0] | differs[1]);
}

/*
 * Replaces all of a block. A program that keeps pages, as a database does, writes a whole one to
 * change a few bytes. Comparing a sector costs less than copying it here and on to the device, so
 * those at either end that are as before are left out. That takes a cached copy that is all within
 * the file, since the device need not have what lies beyond the end.
 */
OUT_OF_LINE static void replace_block(struct volume *volume, uint32_t block,
                                      const unsigned char *bytes, bool is_within_file)
{
    struct buffer *buffer = cache_find(volume, block);
    uint32_t start = 0;
    uint32_t end = DISK_BLOCK;

    if (!buffer) {
        buffer = cache_get_unread(volume, block);
    } else if (is_within_file && volume->device->writes_sectors) {
        while (end > DEVICE_SECTOR && is_sector_equal(buffer, bytes, end - DEVICE_SECTOR))
            end -= DEVICE_SECTOR;
        while (start < end - DEVICE_SECTOR && is_sector_equal(buffer, bytes, start))
            start += DEVICE_SECTOR;
    }
    cache_mark_dirty(volume, buffer, start, end);
    memcpy(buffer->bytes + start, bytes + start, end - start);
}

/* Writes within one block. False if the disk is full. */
static bool write_piece(struct volume *volume, struct inode inode, const unsigned char *bytes,
                        uint32_t size, uint64_t offset)
{
    uint32_t block = map_find(volume, inode, offset / DISK_BLOCK);
    uint32_t within = offset % DISK_BLOCK;

    if (block && size == DISK_BLOCK) {
        replace_block(volume, block, bytes, offset + size <= inode.disk->size);
        return true;
    }

    struct buffer *buffer =
        block ? cache_get(volume, block) : add_block(volume, inode, offset, size);
    if (!buffer)
        return false;
    cache_mark_dirty(volume, buffer, within, within + size);
    memcpy(buffer->bytes + within, bytes, size);
    return true;
}

OUT_OF_LINE static long write_bytes(struct volume *volume, uint32_t number,
                                    const unsigned char *bytes, size_t size, uint64_t *offset)
{
    if (log_begin(volume) < 0)
        return -EROFS;

    struct inode inode = inode_get(volume, number);
    uint64_t start = *offset == VOLUME_APPEND ? inode.disk->size : *offset;
    if (inode_is_directory(inode))
        return -EISDIR;
    if (!size)
        return 0;
    if (start >= DISK_FILE_MAX)
        return -EFBIG;
    if (start > inode.disk->size)
        clear_tail(volume, inode);

    uint64_t end = least(start + least(size, VOLUME_IO_MAX), DISK_FILE_MAX);
    uint64_t at = start;
    do {
        uint32_t piece = least(end - at, DISK_BLOCK - at % DISK_BLOCK);
        if (!write_piece(volume, inode, bytes, piece, at))
            break;
        bytes += piece;
        at += piece;
    } while (at < end);
    if (at == start)
        return -ENOSPC;
    if (!volume->cache.keeps_pages)
        let_go(volume, inode, start, at - start);
    *offset = at;
    if (at > inode.disk->size)
        inode.disk->size = at;
    inode_modified(volume, inode);
    return (long)(at - start);
}

long volume_write(struct volume *volume, uint32_t number, const void *bytes, size_t size,
                  uint64_t *offset)
{
    VOLUME_ENTER(volume);
    return write_bytes(volume, number, bytes, size, offset);
}

int volume_truncate(struct volume *volume, uint32_t number, uint64_t size)
{
    VOLUME_ENTER(volume);
    if (log_begin(volume) < 0)
        return -EROFS;

    struct inode inode = inode_get(volume, number);
    if (inode_is_directory(inode))
        return -EISDIR;
    if (size > DISK_FILE_MAX)
        return -EFBIG;
    if (size > inode.disk->size)
        clear_tail(volume, inode);
    else
        map_trim(volume, inode, blocks_for(size));
    inode.disk->size = size;
    inode_modified(volume, inode);
    return 0;
}

long volume_next_data(struct volume *volume, uint32_t number, uint64_t offset)
{
    VOLUME_ENTER(volume);
    for (uint64_t at = offset;;) {
        cache_make_room(volume);

        struct inode inode = inode_get(volume, number);
        if (at >= inode.disk->size)
            return (long)inode.disk->size;

        uint64_t hole = map_hole(volume, inode, at / DISK_BLOCK);
        if (!hole)
            return (long)at;
        at = (at / DISK_BLOCK + hole) * DISK_BLOCK;
    }
}

int volume_status(struct volume *volume, uint32_t number, struct disk_inode *status)
{
    VOLUME_ENTER(volume);
    cache_make_room(volume);
    *status = *inode_get(volume, number).disk;
    return 0;
}

int volume_set_attributes(struct volume *volume, uint32_t number, const uint32_t *permissions,
                          const int64_t *access_ns, const int64_t *modify_ns)
{
    VOLUME_ENTER(volume);
    if (log_begin(volume) < 0)
        return -EROFS;

    struct inode inode = inode_get(volume, number);
    if (permissions)
        inode.disk->mode = (inode.disk->mode & DISK_TYPE_MASK) | (*permissions & DISK_PERMISSIONS);
    if (access_ns)
        inode.disk->access_ns = *access_ns;
    if (modify_ns)
        inode.disk->modify_ns = *modify_ns;
    inode_changed(volume, inode);
    return 0;
}

/* A directory that has lost its name keeps its parent open, so closing it may close that too. */
OUT_OF_LINE static void collect_closed(struct volume *volume, uint32_t number)
{
    do {
        cache_make_room(volume);

        struct inode inode = inode_get(volume, number);
        uint32_t parent = inode_is_directory(inode) ? inode.disk->parent : 0;
        if (inode.disk->links || log_begin(volume) < 0)
            return;
        inode_collect(volume, number);
        number = parent;
    } while (number && --volume->inodes.nodes[number].opens == 0);
}

int volume_close(struct volume *volume, uint32_t number)
{
    if (--volume->inodes.nodes[number].opens)
        return 0;
    VOLUME_ENTER(volume);
    collect_closed(volume, number);
    return 0;
}
