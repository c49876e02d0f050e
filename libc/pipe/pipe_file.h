/*
 * What the kinds of file that the pipe server keeps have in common. Errors here are negated. If the
 * server dies, the files that it had give EIO.
 */
#pragma once

#include <fcntl.h>

#include <chcore/proto/pipe.h>

#include "fd/boards.h"

struct pipe_file {
    struct file file;
    struct link *link; /* NULL for one that was inherited after its server had died */
    uint32_t handle;
    uint16_t kind;  /* an fd_kind */
    uint8_t type;   /* of a socket: a local_type */
    bool is_shared; /* it has been exported or imported */
    uint64_t secret;
};

_Static_assert(offsetof(struct pipe_file, handle) == offsetof(struct posted_file, handle),
               "it begins as a struct posted_file");

extern struct board_client pipe_server;

#define PIPE_CALL(file, name, request, reply, payload)                                    \
    ({                                                                                    \
        const struct link *link_ = (file)->link;                                          \
        long result_ =                                                                    \
            link_ ? pipe_call_##name(&link_->connection, request, reply, payload) : -EIO; \
        result_ == -EOWNERDEAD ? -EIO : result_;                                          \
    })

/* A call that needs no handle, and gives a link in `*keep`. ENOSYS: the system has no server. */
#define PIPE_OPEN(keep, name, request, reply)                                         \
    ({                                                                                \
        long result_ = LINK_CALL(&pipe_server.service, keep,                          \
                                 pipe_call_##name(connection, request, reply, NULL)); \
        result_ == -ENOENT ? -ENOSYS : result_ == -EOWNERDEAD ? -EIO : result_;       \
    })

static inline uint32_t pipe_wait_flags(const struct pipe_file *self)
{
    return self->file.flags & O_NONBLOCK ? PIPE_DONT_WAIT : 0;
}

/* Gives a file that has no handle yet, or NULL. `flags` may have O_CLOEXEC, which is dropped. */
struct pipe_file *pipe_file_new(enum fd_kind kind, unsigned type, int flags);

static inline void pipe_file_attach(struct pipe_file *self, struct link *link,
                                    const struct pipe_ticket *ticket)
{
    self->handle = (uint32_t)ticket->handle;
    self->secret = ticket->secret;
    self->link = link;
}

/* Gives a descriptor. Takes over the handle and a reference to the link, even if it fails. */
int pipe_file_install(struct link *link, const struct pipe_ticket *ticket, enum fd_kind kind,
                      unsigned type, int flags);

/* The same for both ends of a pipe, or for a pair of sockets. It adds the access modes. */
int pipe_files_install(struct link *link, const struct pipe_pair *pair, enum fd_kind kind,
                       unsigned type, int flags, int fds[2]);

int pipe_import(const struct fd_description *description, struct file **file);
