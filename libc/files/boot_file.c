#include "files/boot_file.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "fd/device.h"
#include "files/boot_image.h"
#include "files/served.h"

#define STAT_BLOCK_BYTES 512

/* A directory's offsets. From AT_NODES up, the offset names the next child's node. */
enum {
    AT_DOT,
    AT_DOT_DOT,
    AT_NODES,
};

struct boot_file {
    struct file file;
    struct lock lock; /* of the offset */
    uint32_t node;
    off_t offset;
    /* NULL until a child inherits the file. From then on, this has the offset for both. */
    struct file *shared;
};

/* The last one closed, for the next open: a web server opens a file for each request. */
static struct boot_file *spare;

static const struct tree_node *node_of(const struct file *file)
{
    return &boot_image.nodes[((const struct boot_file *)file)->node];
}

static ino_t inode_of(uint32_t node)
{
    return (ino_t)node + 1;
}

void boot_file_describe(uint32_t at, struct stat *status)
{
    const struct tree_node *node = &boot_image.nodes[at];

    status->st_dev = BOOT_DEVICE;
    status->st_ino = inode_of(at);
    status->st_mode = node->mode;
    status->st_nlink = 1;
    status->st_blksize = PAGE_BYTES;
    status->st_atime = status->st_mtime = status->st_ctime = node->mtime;
    if (S_ISCHR(node->mode))
        device_describe(node->size, status);
    else
        status->st_size = node->size;
    status->st_blocks = (status->st_size + STAT_BLOCK_BYTES - 1) / STAT_BLOCK_BYTES;
}

static inline ssize_t boot_read_at(struct file *file, void *bytes, size_t size, off_t offset)
{
    const struct tree_node *node = node_of(file);

    if (S_ISDIR(node->mode))
        return -EISDIR;
    if (offset >= node->size)
        return 0;
    if (size > (size_t)(node->size - offset))
        size = node->size - offset;
    memcpy(bytes, (const char *)node->bytes + offset, size);
    return (ssize_t)size;
}

/* One seek claims the bytes, so no two processes get the same. A second returns any excess. */
__attribute__((noinline)) static ssize_t read_shared(struct boot_file *self, void *bytes,
                                                     size_t size)
{
    struct file *shared = self->shared;
    off_t claimed = (off_t)MIN(size, node_of(&self->file)->size);
    off_t end = shared->ops->seek(shared, claimed, SEEK_CUR);

    if (end < 0)
        return end;

    ssize_t result =
        end < claimed ? -EPROTO : boot_read_at(&self->file, bytes, claimed, end - claimed);
    if (result >= 0 && result < claimed)
        shared->ops->seek(shared, result - claimed, SEEK_CUR);
    return result;
}

static ssize_t boot_read(struct file *file, void *bytes, size_t size)
{
    struct boot_file *self = (struct boot_file *)file;

    lock_acquire(&self->lock);
    ssize_t result = self->shared ? read_shared(self, bytes, size)
                                  : boot_read_at(file, bytes, size, self->offset);
    if (result > 0)
        self->offset += result;
    lock_release(&self->lock);
    return result;
}

static off_t boot_seek(struct file *file, off_t offset, int whence)
{
    struct boot_file *self = (struct boot_file *)file;

    if (whence != SEEK_SET && whence != SEEK_CUR && whence != SEEK_END)
        return -EINVAL;
    if (whence == SEEK_END && __builtin_add_overflow(offset, node_of(file)->size, &offset))
        return -EOVERFLOW;
    lock_acquire(&self->lock);
    if (self->shared)
        offset =
            self->shared->ops->seek(self->shared, offset, whence == SEEK_CUR ? SEEK_CUR : SEEK_SET);
    else if (whence == SEEK_CUR && __builtin_add_overflow(self->offset, offset, &offset))
        offset = -EOVERFLOW;
    else if (offset < 0)
        offset = -EINVAL;
    else
        self->offset = offset;
    lock_release(&self->lock);
    return offset;
}

static int fill_entry(struct dirent *entry, uint32_t node, const char *name, size_t length)
{
    entry->d_ino = inode_of(node);
    entry->d_type = IFTODT(boot_image.nodes[node].mode);
    memcpy(entry->d_name, name, length);
    entry->d_name[length] = '\0';
    return 1;
}

static int next_entry(struct boot_file *self, struct dirent *entry)
{
    const struct tree_node *directory = node_of(&self->file);

    if (self->offset == AT_DOT) {
        self->offset = AT_DOT_DOT;
        return fill_entry(entry, self->node, ".", 1);
    }
    if (self->offset == AT_DOT_DOT) {
        self->offset = AT_NODES + (off_t)directory->first_child;
        return fill_entry(entry, directory->parent, "..", 2);
    }

    off_t at = self->offset - AT_NODES;
    if (at == TREE_NONE || at >= boot_image.count || boot_image.nodes[at].parent != self->node)
        return 0;

    const struct tree_node *child = &boot_image.nodes[at];
    self->offset = AT_NODES + (off_t)child->next_sibling;
    return fill_entry(entry, (uint32_t)at, child->name, child->name_length);
}

static int boot_read_directory(struct file *file, void *entry)
{
    struct boot_file *self = (struct boot_file *)file;

    if (!S_ISDIR(node_of(file)->mode))
        return -ENOTDIR;
    lock_acquire(&self->lock);
    int result = next_entry(self, entry);
    lock_release(&self->lock);
    return result;
}

static int boot_fstat(struct file *file, struct stat *status)
{
    boot_file_describe(((struct boot_file *)file)->node, status);
    return 0;
}

/* Nobody can open the file for writing, so no lock ever stands in a reader's way. */
static int boot_fcntl(struct file *file __unused, int command, uintptr_t argument)
{
    struct flock *lock = (struct flock *)argument;

    if (command != F_GETLK && command != F_SETLK && command != F_SETLKW)
        return -EINVAL;
    if (lock->l_type != F_RDLCK && lock->l_type != F_WRLCK && lock->l_type != F_UNLCK)
        return -EINVAL;
    if (command == F_GETLK)
        lock->l_type = F_UNLCK;
    return lock->l_type == F_WRLCK ? -EBADF : 0;
}

static int boot_close(struct file *file)
{
    struct boot_file *self = (struct boot_file *)file;

    if (self->shared)
        file_put(self->shared);

    struct boot_file *old = __atomic_exchange_n(&spare, self, __ATOMIC_ACQ_REL);
    if (old)
        free(old);
    return 0;
}

/*
 * Every process indexes the same archives, so a node's number means the same in the child. Without
 * `fs` nobody can keep an offset for both, and the child gets a copy. So does one of a directory.
 */
static int boot_export(struct file *file, struct fd_description *description)
{
    struct boot_file *self = (struct boot_file *)file;
    int result = 0;

    lock_acquire(&self->lock);
    if (!self->shared && S_ISREG(node_of(file)->mode))
        result = served_open_offset(self->offset, &self->shared);
    if (self->shared)
        result = self->shared->ops->export(self->shared, description);
    else
        description->words[0] = self->offset;
    description->kind = self->shared ? FD_KIND_SHARED_BOOT_FILE : FD_KIND_BOOT_FILE;
    description->words[BOOT_WORD_NODE] = self->node;
    lock_release(&self->lock);
    return result == -EIO || result == -ENODEV ? 0 : result;
}

static const struct file_ops boot_file_ops = {
    .read = boot_read,
    .read_at = boot_read_at,
    .close = boot_close,
    .fstat = boot_fstat,
    .seek = boot_seek,
    .fcntl = boot_fcntl,
    .read_directory = boot_read_directory,
    .export = boot_export,
};

bool is_boot_file(const struct file *file)
{
    return file->ops == &boot_file_ops;
}

int boot_file_path(const struct file *file, char text[PATH_BYTES])
{
    const struct tree_node *root = &boot_image.nodes[TREE_ROOT];
    char *start = text + PATH_BYTES - sizeof("/");

    if (!S_ISDIR(node_of(file)->mode))
        return -ENOTDIR;
    memcpy(start, "/", sizeof("/"));
    for (const struct tree_node *at = node_of(file); at != root; at = &root[at->parent]) {
        if (start - text <= at->name_length)
            return -ENAMETOOLONG;
        start -= at->name_length + 1;
        *start = '/';
        memcpy(start + 1, at->name, at->name_length);
    }
    memmove(text, start, strlen(start) + 1);
    return 0;
}

int boot_file_open(uint32_t node, int flags, struct file **file)
{
    struct boot_file *self = __atomic_exchange_n(&spare, NULL, __ATOMIC_ACQ_REL);

    if (!self)
        self = malloc(sizeof(*self));
    if (!self)
        return -ENOMEM;
    *self = (struct boot_file){.node = node};
    file_init(&self->file, &boot_file_ops, flags);
    *file = &self->file;
    return 0;
}

int boot_file_import(uint32_t node, const struct fd_description *description, struct file **file)
{
    struct fd_description offset = *description;
    int result = boot_file_open(node, description->flags, file);

    if (result < 0)
        return result;
    offset.words[BOOT_WORD_NODE] = 0;
    if (description->kind == FD_KIND_SHARED_BOOT_FILE)
        result = served_import(&offset, &((struct boot_file *)*file)->shared);
    else if (boot_seek(*file, (off_t)description->words[0], SEEK_SET) < 0)
        result = -EINVAL;
    if (result < 0)
        file_put(*file);
    return result;
}
