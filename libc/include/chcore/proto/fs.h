/*
 * The file-system server's interface, which libc's files under /tmp and /data are built on.
 *
 * A path is the payload, without a NUL: names with a slash before each, and no "." or "..". It
 * starts at an origin. Where a call takes two, a NUL separates them. A handle works only on the
 * connection that got it (EBADF), is closed when that connection goes, and is never given out
 * twice. ENODEV: the volume has no device. EIO: the volume was refused or has failed, and the
 * kernel's log says why.
 */
#pragma once

#include <chcore/fs_origin.h>
#include <chcore/interface.h>

#define FS_SERVICE "fs"

#define FS_PATH_MAX 1023
#define FS_TRANSFER_MAX (30 * 4096UL)
#define FS_HANDLES_MAX 1100 /* of one connection, on each volume */

enum fs_volume {
    FS_TMP,
    FS_DATA,
    FS_VOLUMES,
};

enum {
    FS_READ = 1 << 0,
    FS_WRITE = 1 << 1,
    FS_CREATE = 1 << 2,
    FS_EXCLUSIVE = 1 << 3,
    FS_TRUNCATE = 1 << 4,
    FS_DIRECTORY = 1 << 5,
    FS_KEEP_LOCKS = 1 << 6, /* closing this handle does not release its owner's locks */
    FS_PARENT = 1 << 7,     /* for find_origin: the directory's parent instead */
    /* These two belong to a shared open file, and only `modes` sets them. */
    FS_APPEND = 1 << 8,   /* a write at FS_AT_OWN goes to the end */
    FS_NONBLOCK = 1 << 9, /* it is only kept */
};

struct fs_named {
    uint32_t volume;
    uint32_t flags;
    uint32_t permissions;
    struct fs_origin origin;
};

struct fs_two_named {
    struct fs_named first;
    struct fs_origin second;
};

/* Offsets that stand for the open file's own, which is kept for handles that share it. */
#define FS_AT_OWN (-1)
#define FS_AT_END (-2) /* for a write */

struct fs_handle {
    uint64_t handle;
    int64_t value; /* the offset, size, position or secret, if the call has one */
};

struct fs_value {
    int64_t value;
};

struct fs_limited {
    uint64_t handle;
    int64_t offset;
    uint64_t limit; /* the first byte of the file that may not be written */
};

struct fs_modes {
    uint64_t handle;
    uint32_t mask; /* of the flags to set or clear */
    uint32_t flags;
};

struct fs_seek {
    uint64_t handle;
    int64_t offset;
    int32_t whence;
};

struct fs_status {
    uint64_t size;
    int64_t access_ns;
    int64_t modify_ns;
    int64_t change_ns;
    uint32_t inode;
    uint32_t mode;
    uint32_t links;
    uint32_t blocks;
    uint64_t mark; /* of a FIFO or a socket: not that of an earlier one with the same inode */
};

enum {
    FS_SET_PERMISSIONS = 1 << 0,
    FS_SET_ACCESS = 1 << 1,
    FS_SET_MODIFY = 1 << 2,
};

struct fs_attributes {
    uint64_t handle;
    uint32_t which;
    uint32_t permissions;
    int64_t access_ns;
    int64_t modify_ns;
};

/* `list` gives these one after another, each followed by its name and padded to 8 bytes. */
struct fs_entry {
    int64_t next; /* the position after it */
    uint32_t inode;
    uint16_t mode;
    uint16_t length;
};

static inline size_t fs_entry_bytes(size_t name_length)
{
    return (sizeof(struct fs_entry) + name_length + 7) / 8 * 8;
}

enum fs_lock_command {
    FS_LOCK_TEST, /* the reply is a lock in the way, or has the type F_UNLCK */
    FS_LOCK_TRY,
    FS_LOCK_WAIT,
};

#define FS_LOCK_TO_END ((uint64_t)INT64_MAX + 1)

struct fs_lock {
    uint64_t handle;
    uint64_t start;
    uint64_t end;  /* the first byte after it */
    uint16_t type; /* F_RDLCK, F_WRLCK or F_UNLCK */
    uint16_t command;
    uint32_t pid; /* in the reply */
};

#define FS_LEASE_CHANGES 16

/*
 * A page that a client shares with the server for one handle. While the client is alone in having
 * locks on the file, it notes its changes to them here, and makes no call.
 *
 * The server starts a lease as it grants a lock on a file that has none: that lock is the first
 * change. The client writes each further one, and then counts it in `state` by a compare-and-swap.
 * It sets `state` to 0 in the same way to give up all its locks, which ends the lease. Before the
 * server looks at the file's locks for anybody, it swaps `state` for 0 and applies the changes.
 */
struct fs_lease {
    uint64_t state; /* the lease's serial number << 32 | the count of changes; 0 if there is none */
    struct fs_lock_change {
        uint64_t start;
        uint64_t end;
        uint32_t type;
    } changes[FS_LEASE_CHANGES];
};

struct fs_count {
    uint64_t handle;
    uint64_t deadline;
    int32_t change; /* -1, 0 or 1 */
};

/* Of a file's bytes. */
struct fs_range {
    uint64_t handle;
    uint64_t start;
    uint64_t end;   /* the first byte after it */
    uint32_t syncs; /* for `write_back`: make it durable too */
};

struct fs_usage {
    uint32_t blocks;
    uint32_t free_blocks;
    uint32_t inodes;
    uint32_t free_inodes;
    uint32_t read_only;
};

/*
 * `open` and `adopt` give a handle, `seek` the offset, and `write` replies where it ended. `share`
 * sets the open file's own offset, unless given FS_AT_OWN, and replies with a secret. With that and
 * the handle, while it is open, another client can `adopt` the open file. `sync_all` also empties
 * the logs; `page_cache` takes 0 or 1. `path_of` answers with the origin's path from the root.
 * `modes` gives the flags as they are afterwards.
 *
 * A write that needs several calls comes between `turn` with 1 and with 0. Meanwhile, whoever would
 * write or truncate the file through another handle waits. Closing the handle also ends its turn.
 *
 * `origin_of` is find_origin for an open directory. `make_node` takes a whole mode as the
 * permissions. `lock_whole` takes flock's operation. `count` changes the number in a file's first
 * four bytes, waiting while that would make it negative, and gives the result.
 *
 * `view` makes a handle stand for a shared mapping of whole pages, until it is closed. `window`
 * asks a view for the pmo that holds an offset. It gives 1, the pmo at position 0, and the pmo's
 * range. Or it gives 0 and a range that no pmo holds: the client then calls again and offers a
 * zeroed one of that size, and once more to get it. `write_back` copies a range from the pmos to
 * the file.
 *
 * `lease_page` takes the pmo at position 0 as the handle's struct fs_lease. `bequeath_locks` is for
 * exec: it gives the caller's locks to the connection of the same pid that last got a handle.
 * `write_within` is a write that stops at the limit, and gives ERANGE if it would begin there.
 *
 * `last_sync` is for power-off. It fails if changes to /data are lost now, or were lost earlier
 * to an error of the disk.
 */
#define FS_CALLS(CALL)                                              \
    CALL(fs, open, struct fs_named, struct ipc_none)                \
    CALL(fs, close, struct fs_handle, struct ipc_none)              \
    CALL(fs, read, struct fs_handle, struct ipc_none)               \
    CALL(fs, write, struct fs_handle, struct fs_value)              \
    CALL(fs, seek, struct fs_seek, struct ipc_none)                 \
    CALL(fs, list, struct fs_handle, struct ipc_none)               \
    CALL(fs, status, struct fs_handle, struct fs_status)            \
    CALL(fs, truncate, struct fs_handle, struct ipc_none)           \
    CALL(fs, set_attributes, struct fs_attributes, struct ipc_none) \
    CALL(fs, sync, struct fs_handle, struct ipc_none)               \
    CALL(fs, lock, struct fs_lock, struct fs_lock)                  \
    CALL(fs, share, struct fs_handle, struct fs_value)              \
    CALL(fs, adopt, struct fs_handle, struct ipc_none)              \
    CALL(fs, look_up, struct fs_named, struct fs_status)            \
    CALL(fs, make_directory, struct fs_named, struct ipc_none)      \
    CALL(fs, remove, struct fs_named, struct ipc_none)              \
    CALL(fs, rename, struct fs_two_named, struct ipc_none)          \
    CALL(fs, link, struct fs_two_named, struct ipc_none)            \
    CALL(fs, usage, struct fs_named, struct fs_usage)               \
    CALL(fs, sync_all, struct ipc_none, struct ipc_none)            \
    CALL(fs, page_cache, struct fs_value, struct ipc_none)          \
    CALL(fs, find_origin, struct fs_named, struct fs_origin)        \
    CALL(fs, path_of, struct fs_named, struct ipc_none)             \
    CALL(fs, modes, struct fs_modes, struct ipc_none)               \
    CALL(fs, turn, struct fs_handle, struct ipc_none)               \
    CALL(fs, last_sync, struct ipc_none, struct ipc_none)           \
    CALL(fs, origin_of, struct fs_handle, struct fs_origin)         \
    CALL(fs, make_node, struct fs_named, struct ipc_none)           \
    CALL(fs, lock_whole, struct fs_handle, struct ipc_none)         \
    CALL(fs, count, struct fs_count, struct ipc_none)               \
    CALL(fs, view, struct fs_range, struct ipc_none)                \
    CALL(fs, window, struct fs_handle, struct fs_range)             \
    CALL(fs, write_back, struct fs_range, struct ipc_none)          \
    CALL(fs, lease_page, struct fs_handle, struct ipc_none)         \
    CALL(fs, bequeath_locks, struct ipc_none, struct ipc_none)      \
    CALL(fs, write_within, struct fs_limited, struct fs_value)
IPC_INTERFACE(fs, FS_CALLS)
