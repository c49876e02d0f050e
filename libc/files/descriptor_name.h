/*
 * /dev/fd/N, /dev/stdin, /dev/stdout and /dev/stderr. They are in no directory's listing, so the
 * boot image asks here only about a path that it does not have.
 */
#pragma once

#include <chcore/fd.h>

/* The descriptor that an absolute, clean path names, whether or not it is open; or -1. */
int descriptor_number(const char *path);

/* Gives a reference to its file, or NULL. */
static inline struct file *descriptor_named(const char *path)
{
    return fd_get(descriptor_number(path));
}

/* These take over that reference. The first is like dup, if the file allows open()'s `flags`. */
int descriptor_reopen(struct file *named, int flags, struct file **file);
int descriptor_describe(struct file *named, struct stat *status);
