/* The calls that take an inode: a file's bytes, size and attributes. */
#include "batch.h"
#include "cache.h"
#include "map.h"

#define TRANSFER_BLOCKS (DEVICE_LIST_MAX + 1) /* a transfer need not begin where a block does */

/* For a loop over blocks: in a function with VOLUME_ENTER, gcc keeps the variables in memory. */
#define OUT_OF_LINE __attribute__((noinline))

/* Ends each use of a file's blocks. */
static void let_go(struct volume *volume, const uint32_t *blocks, uint32_t count)
{
    if (volume->cache.keeps_pages)
        return;
    cache_write(volume, BUFFER_DIRTY);
    batch_send(volume);
    for (uint32_t i = 0; i < count; i++)
        cache_drop(volume, blocks[i]);
}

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
    let_go(volume, blocks, count);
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
static void clear_tail(struct volume *volume, struct inode inode)
{
    size_t used = inode.disk->size % DISK_BLOCK;
    uint32_t block = used ? map_find(volume, inode, inode.disk->size / DISK_BLOCK) : 0;

    if (!block)
        return;

    struct buffer *buffer = cache_get(volume, block);
    memset(buffer->bytes + used, 0, DISK_BLOCK - used);
    cache_mark(volume, buffer, BUFFER_DIRTY);
    let_go(volume, &block, 1);
}

/* The buffer for a write of `size` bytes within one block; NULL if the disk is full. */
static struct buffer *writable(struct volume *volume, struct inode inode, uint64_t offset,
                               size_t size)
{
    uint32_t block = map_find(volume, inode, offset / DISK_BLOCK);
    size_t within = offset % DISK_BLOCK;

    if (block)
        return size == DISK_BLOCK ? cache_get_unread(volume, block) : cache_get(volume, block);
    block = map_add(volume, inode, offset / DISK_BLOCK);
    if (!block)
        return NULL;

    struct buffer *buffer = cache_get_unread(volume, block);
    if (size < DISK_BLOCK) {
        memset(buffer->bytes, 0, within);
        memset(buffer->bytes + within + size, 0, DISK_BLOCK - within - size);
    }
    return buffer;
}

OUT_OF_LINE static size_t write_bytes(struct volume *volume, struct inode inode,
                                      const unsigned char *bytes, size_t size, uint64_t offset)
{
    uint32_t blocks[TRANSFER_BLOCKS];
    uint32_t count = 0;
    size_t done = 0;

    while (done < size) {
        size_t within = (offset + done) % DISK_BLOCK;
        size_t piece = least(size - done, DISK_BLOCK - within);
        struct buffer *buffer = writable(volume, inode, offset + done, piece);
        if (!buffer)
            break;
        memcpy(buffer->bytes + within, bytes + done, piece);
        cache_mark(volume, buffer, BUFFER_DIRTY);
        blocks[count++] = buffer->block;
        done += piece;
    }
    let_go(volume, blocks, count);
    return done;
}

long volume_write(struct volume *volume, uint32_t number, const void *bytes, size_t size,
                  uint64_t *offset)
{
    VOLUME_ENTER(volume);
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

    size_t done = write_bytes(volume, inode, bytes,
                              least(least(size, VOLUME_IO_MAX), DISK_FILE_MAX - start), start);
    if (!done)
        return -ENOSPC;
    *offset = start + done;
    if (*offset > inode.disk->size)
        inode.disk->size = *offset;
    inode_modified(volume, inode);
    return (long)done;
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
