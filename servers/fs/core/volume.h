/*
 * A file system on one device: all that the server, the host's tools and the tests call. It uses
 * only ISO C's library, and takes no lock: make one call at a time on a volume.
 *
 * Each call that changes something is atomic across a power failure, apart from the bytes of a
 * write, and calls become durable in their order. Errors are negated, and a call that fails has
 * changed nothing. The exception is EIO: the device failed or gave nonsense, volume_failure says
 * which, and the volume writes nothing more.
 *
 * A path starts at a directory, its `origin`: DISK_ROOT, or what volume_follow has just given. It
 * is empty or "/" for that directory, or else is names with a slash before each. A last slash asks
 * for a directory. An empty name, "." and ".." give EINVAL.
 */
#pragma once

#include "device.h"
#include "format.h"

#define VOLUME_REASON_BYTES 160
#define VOLUME_NO_MEMORY "out of memory" /* the one reason that is no fault of the device */
#define VOLUME_IO_MAX ((size_t)DEVICE_LIST_MAX * DISK_BLOCK) /* longer transfers are cut short */

struct volume;

/* Nanoseconds since 1970. */
typedef int64_t volume_clock(void);

/* Writes only a few blocks, and the superblock last. EINVAL: the device is too small or large. */
int volume_format(struct device *device, uint64_t id, int64_t now_ns);

/*
 * Replays the log in memory and checks the whole structure, and only then writes anything; to a
 * read-only device it never does. NULL, with the reason, if the volume is refused.
 */
struct volume *volume_mount(struct device *device, volume_clock *clock,
                            char reason[VOLUME_REASON_BYTES]);

/* Writes nothing. */
void volume_free(struct volume *volume);

/* NULL while the volume works. */
const char *volume_failure(const struct volume *volume);

/* Makes every earlier call durable. */
int volume_sync(struct volume *volume);

/* The same, and empties the log. */
int volume_checkpoint(struct volume *volume);

/* Whether any change is not yet durable. After a failure, whether any is lost. */
bool volume_needs_sync(const struct volume *volume);

/* Without the page cache, each read and write of a file's bytes goes to the device. */
int volume_set_page_cache(struct volume *volume, bool enabled);

struct volume_usage {
    uint32_t blocks; /* that files can have */
    uint32_t free_blocks;
    uint32_t inodes;
    uint32_t free_inodes;
};

struct volume_usage volume_usage(const struct volume *volume);

/* Gives the path's inode, which stays that file's until the next change, and fills `status`. */
long volume_lookup(struct volume *volume, uint32_t origin, const char *path,
                   struct disk_inode *status);

enum {
    VOLUME_WRITE = 1 << 0,
    VOLUME_CREATE = 1 << 1,
    VOLUME_EXCLUSIVE = 1 << 2,
    VOLUME_TRUNCATE = 1 << 3,
    VOLUME_DIRECTORY = 1 << 4,
};

/* Gives an inode that stays that file's, with or without a name, until volume_close. */
long volume_open(struct volume *volume, uint32_t origin, const char *path, unsigned flags,
                 uint32_t permissions);
int volume_close(struct volume *volume, uint32_t inode);

int volume_make_directory(struct volume *volume, uint32_t origin, const char *path,
                          uint32_t permissions);

/* Makes an empty file, which stands for a FIFO or a socket if `mode` has that type. */
int volume_make_node(struct volume *volume, uint32_t origin, const char *path, uint32_t mode);

/* DISK_FIFO, DISK_SOCKET or 0. Opening such a file to write gives ENXIO. */
uint32_t volume_stands_for(const struct volume *volume, uint32_t inode);

int volume_remove(struct volume *volume, uint32_t origin, const char *path, bool directory);
int volume_rename(struct volume *volume, uint32_t from_origin, const char *from, uint32_t to_origin,
                  const char *to);
int volume_link(struct volume *volume, uint32_t from_origin, const char *from, uint32_t to_origin,
                const char *to);

/*
 * A bookmark leads to one directory however that is renamed, and never to another that gets its
 * name or its inode. The volume keeps no record of it, so it may be copied, dropped, or kept for a
 * later mount.
 */
struct volume_bookmark {
    uint32_t inode;
    uint32_t name_hash;
    int64_t births; /* the volume's count when the bookmark was made */
    int64_t access_ns;
};

int volume_make_bookmark(struct volume *volume, uint32_t directory, struct volume_bookmark *mark);

/*
 * Gives the directory's inode. ENOENT: it was removed, and is not open. ESTALE: the bookmark is of
 * an earlier mount, and the directory that has its inode cannot be shown to be the same.
 */
long volume_follow(struct volume *volume, const struct volume_bookmark *mark);

/* Writes a directory's path from the root, with no NUL, and gives its length. ENOENT if removed. */
long volume_path_of(struct volume *volume, uint32_t directory, char *path, size_t capacity);

int volume_status(struct volume *volume, uint32_t inode, struct disk_inode *status);
long volume_read(struct volume *volume, uint32_t inode, void *bytes, size_t size, uint64_t offset);

#define VOLUME_APPEND UINT64_MAX

/* At *offset, which may be VOLUME_APPEND, and moves that on. Writes what fits, or gives ENOSPC. */
long volume_write(struct volume *volume, uint32_t inode, const void *bytes, size_t size,
                  uint64_t *offset);
int volume_truncate(struct volume *volume, uint32_t inode, uint64_t size);

/* Where the next bytes that are not in a hole begin; the file's size if there are none. */
long volume_next_data(struct volume *volume, uint32_t inode, uint64_t offset);

/* Each of the three may be NULL, to leave it alone. */
int volume_set_attributes(struct volume *volume, uint32_t inode, const uint32_t *permissions,
                          const int64_t *access_ns, const int64_t *modify_ns);

struct volume_entry {
    uint32_t inode;
    uint32_t mode; /* only the type */
    uint64_t next; /* the position after this entry */
    const char *name;
    size_t length;
};

/*
 * Shows `visit` a directory's entries from `position` on, 0 being ".", until it gives false. It
 * must not call the volume. An entry that is neither added nor removed keeps its position.
 */
int volume_list(struct volume *volume, uint32_t inode, uint64_t position,
                bool (*visit)(void *context, const struct volume_entry *entry), void *context);
