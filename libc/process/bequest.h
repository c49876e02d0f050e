/*
 * The descriptors that a child is to have. <chcore/fd.h> says how each one passes.
 *
 * For a new program, the parent calls bequest_prepare and puts the descriptors in the start block.
 *
 * For a fork, the parent calls bequest_prepare_fork before its memory is copied. The child calls
 * links_after_fork ("ipc/procmgr.h") and then bequest_take_over, on its copy of the bequest.
 *
 * Either way the parent then calls bequest_await, and bequest_release whatever has happened.
 */
#pragma once

#include <chcore/process.h>
#include <chcore/start.h>

struct bequest {
    uint32_t count;
    bool needs_servers; /* the files must then stay open until the child has taken them */
    bool is_for_exec;   /* the heir is to take this process's place */
    bool closes_on_exec[FD_MAX];
    struct file *files[FD_MAX];
    struct start_descriptor descriptors[FD_MAX];
};

/* Holds and describes the files that have no FD_CLOEXEC, after `changes`. */
long bequest_prepare(struct bequest *bequest, const struct spawn_fd *changes, size_t change_count);

/* Holds and describes every file. */
long bequest_prepare_fork(struct bequest *bequest);

/*
 * Opens each of the parent's files again, at the same descriptors, and lets the parent go on. A
 * file that lives only in memory stays as the copy that fork made. So an epoll watches what the
 * parent's did, and is the child's own from then on.
 *
 * The child must have one thread, a working malloc, and of its parent's capabilities only those
 * that every process is given. After a failure it can only end.
 */
int bequest_take_over(struct bequest *bequest);

/* Waits until the child has taken the files, or has ended. */
void bequest_await(const struct bequest *bequest, uint32_t child);

void bequest_release(const struct bequest *bequest);
