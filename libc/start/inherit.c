#include "start/inherit.h"

#include <fcntl.h>
#include <unistd.h>

#include "fd/table.h"
#include "files/bootfs.h"
#include "files/device_file.h"
#include "files/served.h"
#include "ipc/procmgr.h"
#include "pipe/pipe_file.h"
#include "socket/socket_file.h"
#include "terminal/console.h"

const struct start_descriptor console_descriptors[STANDARD_DESCRIPTORS] = {
    {0, 0, {.kind = FD_KIND_CONSOLE, .flags = O_RDWR}},
    {1, 1, {.kind = FD_KIND_CONSOLE, .flags = O_RDWR}},
    {2, 2, {.kind = FD_KIND_CONSOLE, .flags = O_RDWR}},
};

int fd_import(const struct fd_description *description, struct file **file)
{
    switch (description->kind) {
    case FD_KIND_CONSOLE:
        return console_open(description->flags, file);
    case FD_KIND_NULL:
    case FD_KIND_ZERO:
    case FD_KIND_RANDOM:
        return device_file_open(description->kind, description->flags, file);
    case FD_KIND_BOOT_FILE:
    case FD_KIND_SHARED_BOOT_FILE:
        return bootfs_import(description, file);
    case FD_KIND_SERVED_FILE:
        return served_import(description, file);
    case FD_KIND_PIPE:
    case FD_KIND_LOCAL_SOCKET:
    case FD_KIND_COUNTER:
        return pipe_import(description, file);
    case FD_KIND_SOCKET:
        return socket_import(description, file);
    default:
        return -EINVAL;
    }
}

static int import(const struct start_descriptor *entry)
{
    struct file *file = NULL;

    if ((unsigned)entry->fd >= FD_MAX)
        return -EBADF;
    if (entry->same_as != entry->fd)
        return dup2(entry->same_as, entry->fd) < 0 ? -errno : 0;

    int result = fd_import(&entry->description, &file);
    if (result == 0)
        fd_replace(entry->fd, file, false);
    return result;
}

int inherit_descriptors(const struct start_descriptor *descriptors, size_t count)
{
    bool parent_waits = false;

    for (size_t i = 0; i < count; i++) {
        int result = import(&descriptors[i]);
        if (result < 0)
            return result;
        parent_waits |= fd_kind_has_server(descriptors[i].description.kind);
    }
    return parent_waits ? (int)PROCMGR_CALL(inherited, NULL, NULL, NULL) : 0;
}
