#include "process/bequest.h"

#include <unistd.h>

#include "fd/table.h"

static int describe(struct file *file, struct fd_description *description)
{
    *description = (struct fd_description){.flags = file->flags};
    return file->ops->export ? file->ops->export(file, description) : -ENOTSUP;
}

/* Takes over the reference to `file`. */
static int add(struct bequest *bequest, int fd, struct file *file)
{
    struct start_descriptor *entry = &bequest->descriptors[bequest->count];

    bequest->files[bequest->count++] = file;
    *entry = (struct start_descriptor){.fd = fd, .same_as = fd};
    for (uint32_t i = 0; i + 1 < bequest->count; i++) {
        if (bequest->files[i] == file) {
            entry->same_as = bequest->descriptors[i].fd;
            return 0;
        }
    }
    int result = describe(file, &entry->description);
    bequest->needs_servers |= fd_kind_has_server(entry->description.kind);
    return result;
}

static bool is_changed(int fd, const struct spawn_fd *changes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (changes[i].child == fd)
            return true;
    return false;
}

long bequest_prepare(struct bequest *bequest, const struct spawn_fd *changes, size_t change_count)
{
    struct file *file = NULL;
    int result = 0;

    bequest->count = 0;
    bequest->needs_servers = false;
    for (size_t i = 0; i < change_count && result == 0; i++) {
        int fd = changes[i].child;
        if ((unsigned)fd >= FD_MAX)
            return -EBADF;
        if (changes[i].parent < 0 || is_changed(fd, changes + i + 1, change_count - i - 1))
            continue;
        file = fd_get(changes[i].parent);
        result = file ? add(bequest, fd, file) : -EBADF;
    }
    for (int fd = 0; result == 0 && (fd = fd_next_inherited(fd, &file)) >= 0; fd++) {
        /* Or no program with a socket open could call system(). */
        bool stays_behind = !file->ops->export && fd > STDERR_FILENO;
        if (stays_behind || is_changed(fd, changes, change_count))
            file_put(file);
        else
            result = add(bequest, fd, file);
    }
    return result;
}

void bequest_release(const struct bequest *bequest)
{
    for (uint32_t i = 0; i < bequest->count; i++)
        file_put(bequest->files[i]);
}
