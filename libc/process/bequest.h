/* The descriptors that a child is to have, from the parent's side. */
#pragma once

#include <chcore/process.h>
#include <chcore/start.h>

struct bequest {
    uint32_t count;
    bool needs_servers; /* the files must then stay open until the child has taken them */
    struct file *files[FD_MAX];
    struct start_descriptor descriptors[FD_MAX];
};

/* Holds and describes the files. Call bequest_release whatever the result. */
long bequest_prepare(struct bequest *bequest, const struct spawn_fd *changes, size_t change_count);
void bequest_release(const struct bequest *bequest);
