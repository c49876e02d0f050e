/* An open file or directory of the boot image, which is loaded. */
#pragma once

#include <chcore/fd.h>

#include "files/path.h"

#define BOOT_DEVICE 1 /* st_dev of its files and directories */

int boot_file_open(uint32_t node, int flags, struct file **file);

bool is_boot_file(const struct file *file);

/* Writes a directory's absolute path, which ends in a slash. Gives 0 or a negated errno. */
int boot_file_path(const struct file *file, char text[PATH_BYTES]);

/* The word of a boot file's description that holds its node. */
#define BOOT_WORD_NODE 3

int boot_file_import(uint32_t node, const struct fd_description *description, struct file **file);

/* `status` arrives zeroed. */
void boot_file_describe(uint32_t node, struct stat *status);
