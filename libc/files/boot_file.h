/* An open file or directory of the boot image, which is loaded. */
#pragma once

#include <chcore/fd.h>

int boot_file_open(uint32_t node, int flags, off_t offset, struct file **file);

/* `status` arrives zeroed. */
void boot_file_describe(uint32_t node, struct stat *status);
