#include "pipe/fifo.h"

#include "pipe/pipe_file.h"

int fifo_open(const struct stat *node, int flags, struct file **file)
{
    int access = flags & O_ACCMODE;
    struct pipe_opening request = {
        .node = {node->st_dev, node->st_ino, node->st_rdev},
        .side = access == O_RDONLY   ? PIPE_READER
                : access == O_WRONLY ? PIPE_WRITER
                                     : PIPE_BOTH,
        .flags = flags & O_NONBLOCK ? PIPE_DONT_WAIT : 0,
    };
    struct pipe_file *self = pipe_file_new(FD_KIND_PIPE, 0, flags & (O_ACCMODE | O_NONBLOCK));
    struct pipe_ticket ticket = {0};
    struct link *link = NULL;

    if (!self)
        return -ENOMEM;

    long result = PIPE_OPEN(&link, open, &request, &ticket);
    if (result < 0) {
        file_put(&self->file);
        return (int)result;
    }
    pipe_file_attach(self, link, &ticket);
    *file = &self->file;
    return 0;
}
