/* The parts of the descriptor table that only libc uses. */
#pragma once

#include <poll.h>

#include <chcore/start.h>

/* Puts `file` at `fd`, closing what was there. Takes over the caller's reference. */
void fd_replace(int fd, struct file *file, bool close_on_exec);

/* Like fd_install, for the lowest free descriptor from `least` up. */
int fd_install_from(int least, struct file *file, bool close_on_exec);

/* F_GETFD, and F_SETFD. */
int fd_flags(int fd);
int fd_set_flags(int fd, int flags);

/* fd_get for a whole poll(), under one hold of the lock. */
void fd_get_all(const struct pollfd *fds, size_t count, struct poll_entry *entries);

/* The lowest descriptor from `least` up without FD_CLOEXEC, with a reference to its file; or -1. */
int fd_next_inherited(int least, struct file **file);

/* Describes a file for a child. */
int file_export(struct file *file, struct fd_description *description);

/* Opens what the parent described, and then lets the parent go on. */
int fd_import_all(const struct start_descriptor *descriptors, size_t count);
