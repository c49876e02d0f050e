/* The boot image as a read-only file system. It also holds /dev. */
#pragma once

#include <chcore/bootfs.h>

#include "files/mount.h"

extern const struct filesystem bootfs;

int bootfs_import(const struct fd_description *description, struct file **file);
