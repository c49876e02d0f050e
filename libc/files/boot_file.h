/* An open file or directory of the boot image, which is loaded. */
#pragma once

#include <chcore/fd.h>

int boot_file_open(uint32_t node, int flags, struct file **file);

/* The word of a boot file's description that holds its node. */
#define BOOT_WORD_NODE 3

int boot_file_import(uint32_t node, const struct fd_description *description, struct file **file);

/* `status` arrives zeroed. */
void boot_file_describe(uint32_t node, struct stat *status);
