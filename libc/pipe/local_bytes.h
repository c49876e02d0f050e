/* The bytes of a Unix-domain socket. What is larger than one call carries goes in several. */
#pragma once

#include <sys/socket.h>

#include "pipe/pipe_file.h"

extern const struct file_ops local_socket_ops;

struct local_transfer {
    const struct iovec *parts;
    size_t size; /* of all the parts */
    int flags;   /* MSG_ flags */
    /* The descriptors to send, or room for those that are received. */
    struct local_right *rights;
    size_t right_count;
};

/* `to` may be NULL. */
ssize_t local_send(const struct pipe_file *socket, const struct local_transfer *transfer,
                   const struct local_address *to);

/* Gives the bytes delivered. `details` is set with any result of 0 or more. */
ssize_t local_receive(const struct pipe_file *socket, const struct local_transfer *transfer,
                      struct local_received *details);

ssize_t local_read(struct file *file, void *bytes, size_t size);
ssize_t local_write(struct file *file, const void *bytes, size_t size);
ssize_t local_write_parts(struct file *file, const struct iovec *parts, int count);
