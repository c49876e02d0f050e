/* The calls to the `fs` server that need no open file. */
#include "files/served.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <chcore/fs.h>
#include <chcore/proto/block.h>

#include "system/clock.h"

#define FIRST_DEVICE 2 /* after the boot image */
#define STAT_BLOCK_BYTES 512
#define SPARE_FILES 2

static struct service server = SERVICE(FS_SERVICE, 0);

/* That there is no server must not be taken for ENOENT of a file. */
#define CALL(keep, call)                                                              \
    ({                                                                                \
        bool reached_ = false;                                                        \
        long result_ = LINK_CALL(&server, keep, (reached_ = true, call));             \
        result_ == -EOWNERDEAD || (!reached_ && result_ == -ENOENT) ? -EIO : result_; \
    })

#define CALL_WITH_PATH(keep, name, at, request, reply)    \
    CALL(keep, fs_call_##name(connection, request, reply, \
                              &(struct ipc_payload){.in = (at)->path, .in_length = (at)->length}))

static bool served_is_present(uint32_t volume)
{
    enum {
        UNKNOWN,
        PRESENT,
        ABSENT
    };
    static int known[FS_VOLUMES];
    int state = __atomic_load_n(&known[volume], __ATOMIC_RELAXED);

    if (state != UNKNOWN)
        return state == PRESENT;

    struct fs_named request = {.volume = volume};
    struct fs_usage usage;
    long result = LINK_CALL(&server, NULL, fs_call_usage(connection, &request, &usage, NULL));
    if (result == -ENOENT)
        return false;
    /* After any other error, the call that follows will meet it too. */
    if (result == 0 || result == -ENODEV)
        __atomic_store_n(&known[volume], result == 0 ? PRESENT : ABSENT, __ATOMIC_RELAXED);
    return result != -ENODEV;
}

static uint32_t open_flags(int flags)
{
    int access = flags & O_ACCMODE;

    return (access != O_WRONLY ? FS_READ : 0) | (access != O_RDONLY ? FS_WRITE : 0) |
           (flags & O_CREAT ? FS_CREATE : 0) | (flags & O_EXCL ? FS_EXCLUSIVE : 0) |
           (flags & O_TRUNC ? FS_TRUNCATE : 0) | (flags & O_DIRECTORY ? FS_DIRECTORY : 0) |
           (flags & OPEN_BRIEFLY ? FS_KEEP_LOCKS : 0);
}

/* Files that were closed lately. A server opens one for each request, and this saves it a malloc.
 */
static struct served_file *spares[SPARE_FILES];

void served_file_free(struct served_file *file)
{
    for (size_t i = 0; i < SPARE_FILES && file; i++)
        file = __atomic_exchange_n(&spares[i], file, __ATOMIC_ACQ_REL);
    if (file)
        free(file);
}

static struct served_file *allocate_file(void)
{
    struct served_file *file = NULL;

    for (size_t i = 0; i < SPARE_FILES && !file; i++)
        file = __atomic_exchange_n(&spares[i], NULL, __ATOMIC_ACQUIRE);
    return file ? file : malloc(sizeof(*file));
}

static struct served_file *new_file(uint32_t volume, int flags)
{
    struct served_file *self = allocate_file();

    if (self) {
        *self = (struct served_file){
            .volume = volume, .syncs_writes = flags & O_SYNC, .keeps_locks = flags & OPEN_BRIEFLY};
        file_init(&self->file, &served_file_ops, open_file_flags(flags));
    }
    return self;
}

static int finish_opening(struct served_file *self, long handle, struct file **file)
{
    if (handle < 0) {
        served_file_free(self);
        return (int)handle;
    }
    self->handle = (uint64_t)handle;
    *file = &self->file;
    return 0;
}

static int served_enter(struct location *at, bool parent)
{
    struct fs_named request = {at->volume, parent ? FS_PARENT : 0, 0, at->origin};
    bool is_origin = at->length <= 1;
    bool leaves_volume = parent && is_origin && !at->origin.inode;

    if (!is_origin || (parent && !leaves_volume)) {
        long result = CALL_WITH_PATH(NULL, find_origin, at, &request, &at->origin);
        if (result < 0)
            return (int)result;
    }
    memcpy(at->text + (at->path - at->text), "/", sizeof("/"));
    at->length = 1;
    if (leaves_volume)
        path_strip(at->text);
    return 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the call writes to `path` */
long served_origin_path(const struct location *at, char *path, size_t capacity)
{
    struct fs_named request = {.volume = at->volume, .origin = at->origin};
    struct ipc_payload payload = {.out = path, .out_capacity = capacity};
    long result = CALL(NULL, fs_call_path_of(connection, &request, NULL, &payload));

    return result < 0 ? result : (long)payload.out_length;
}

static int served_open(const struct location *at, int flags, mode_t mode, struct file **file)
{
    struct fs_named request = {at->volume, open_flags(flags), mode, at->origin};
    struct served_file *self = new_file(at->volume, flags);

    if (!self)
        return -ENOMEM;

    int result = finish_opening(self, CALL_WITH_PATH(&self->link, open, at, &request, NULL), file);
    if (result == 0 && flags & O_TRUNC)
        served_report_to(&served_after_truncation, *file);
    return result;
}

/* Any open file has an offset, and the root of /tmp is always there to be opened. */
int served_open_offset(off_t offset, struct file **file)
{
    struct location root = {.filesystem = &served_filesystem, .volume = FS_TMP, .path = ""};
    int result = location_open_briefly(&root, O_RDONLY, file);

    if (result == 0)
        ((struct served_file *)*file)->offset = offset;
    return result;
}

long served_acquire_link(struct link **link)
{
    return link_acquire(&server, link);
}

int served_import(const struct fd_description *description, struct file **file)
{
    struct fs_handle request = {description->words[0], (int64_t)description->words[1]};
    struct served_file *self =
        new_file(description->words[2],
                 description->flags | (description->words[3] & SERVED_SYNCS_WRITES ? O_SYNC : 0));

    if (!self)
        return -ENOMEM;
    self->is_shared = true;
    if (description->words[3] & SERVED_HAS_EVER_LOCKED)
        __atomic_store_n(&served_has_ever_locked, true, __ATOMIC_RELAXED);

    long result = CALL(&self->link, fs_call_adopt(connection, &request, NULL, NULL));
    /* The parent's descriptor is stale, so this one is: 0 is never a handle. */
    if (result == -EBADF)
        result = link_acquire(&server, &self->link);
    return finish_opening(self, result, file);
}

static inline struct timespec to_timespec(int64_t ns)
{
    if (__builtin_expect(ns >= 0, 1))
        return (struct timespec){(time_t)((uint64_t)ns / NS_PER_SECOND),
                                 (long)((uint64_t)ns % NS_PER_SECOND)};

    uint64_t before = ~(uint64_t)ns; /* the nanoseconds from it to the last one before 1970 */
    return (struct timespec){~(time_t)(before / NS_PER_SECOND),
                             (long)(NS_PER_SECOND - 1 - before % NS_PER_SECOND)};
}

void served_describe(uint32_t volume, const struct fs_status *from, struct stat *status)
{
    status->st_dev = FIRST_DEVICE + volume;
    status->st_ino = from->inode;
    status->st_mode = from->mode;
    status->st_nlink = from->links;
    status->st_rdev = from->mark;
    status->st_size = (off_t)from->size;
    status->st_blksize = BLOCK_BYTES;
    status->st_blocks = (blkcnt_t)from->blocks * (BLOCK_BYTES / STAT_BLOCK_BYTES);
    status->st_atim = to_timespec(from->access_ns);
    status->st_mtim = to_timespec(from->modify_ns);
    status->st_ctim = to_timespec(from->change_ns);
}

static int served_stat(const struct location *at, struct stat *status)
{
    struct fs_named request = {.volume = at->volume, .origin = at->origin};
    struct fs_status reply = {0};
    long result = CALL_WITH_PATH(NULL, look_up, at, &request, &reply);

    if (result == 0)
        served_describe(at->volume, &reply, status);
    return (int)result;
}

static int served_usage(const struct location *at, struct statvfs *usage)
{
    struct fs_named request = {.volume = at->volume};
    struct fs_usage reply = {0};
    long result = CALL(NULL, fs_call_usage(connection, &request, &reply, NULL));

    usage->f_blocks = reply.blocks;
    usage->f_bfree = usage->f_bavail = reply.free_blocks;
    usage->f_files = reply.inodes;
    usage->f_ffree = usage->f_favail = reply.free_inodes;
    usage->f_flag = reply.read_only ? ST_RDONLY : 0;
    return (int)result;
}

static int served_make(const struct location *at, mode_t mode)
{
    struct fs_named request = {.volume = at->volume, .permissions = mode, .origin = at->origin};

    return (int)(S_ISDIR(mode) ? CALL_WITH_PATH(NULL, make_directory, at, &request, NULL)
                               : CALL_WITH_PATH(NULL, make_node, at, &request, NULL));
}

static int served_remove(const struct location *at, bool directory)
{
    struct fs_named request = {
        .volume = at->volume, .flags = directory ? FS_DIRECTORY : 0, .origin = at->origin};

    return (int)CALL_WITH_PATH(NULL, remove, at, &request, NULL);
}

static struct ipc_payload two_paths(char buffer[2 * PATH_BYTES], const struct location *from,
                                    const struct location *to)
{
    memcpy(buffer, from->path, from->length + 1);
    memcpy(buffer + from->length + 1, to->path, to->length + 1);
    return (struct ipc_payload){.in = buffer, .in_length = from->length + 1 + to->length};
}

static int served_rename(const struct location *from, const struct location *to)
{
    char buffer[2 * PATH_BYTES];
    struct fs_two_named request = {{.volume = from->volume, .origin = from->origin}, to->origin};
    struct ipc_payload paths = two_paths(buffer, from, to);

    return (int)CALL(NULL, fs_call_rename(connection, &request, NULL, &paths));
}

static int served_link(const struct location *from, const struct location *to)
{
    char buffer[2 * PATH_BYTES];
    struct fs_two_named request = {{.volume = from->volume, .origin = from->origin}, to->origin};
    struct ipc_payload paths = two_paths(buffer, from, to);

    return (int)CALL(NULL, fs_call_link(connection, &request, NULL, &paths));
}

const struct filesystem served_filesystem = {
    .is_present = served_is_present,
    .enter = served_enter,
    .open = served_open,
    .stat = served_stat,
    .usage = served_usage,
    .make = served_make,
    .remove = served_remove,
    .rename = served_rename,
    .link = served_link,
};

void served_bequeath_locks(void)
{
    if (__atomic_load_n(&served_has_ever_locked, __ATOMIC_RELAXED))
        CALL(NULL, fs_call_bequeath_locks(connection, NULL, NULL, NULL));
}

int fs_sync_all(void)
{
    return (int)CALL(NULL, fs_call_sync_all(connection, NULL, NULL, NULL));
}

void sync(void)
{
    fs_sync_all();
}

int fs_set_page_cache(bool enabled)
{
    struct fs_value request = {enabled};

    return (int)CALL(NULL, fs_call_page_cache(connection, &request, NULL, NULL));
}
