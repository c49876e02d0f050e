/*
 * A cache of the paths by which boot files were opened, exactly as the program spelt them. The boot
 * image and the mount points never change, so an entry is never stale.
 */
#pragma once

#include <stdint.h>

/* The node that `path` led to before, or -1. */
int boot_names_find(const char *path);

/* For an absolute path that is below no mount point. It may displace another, or be too long. */
void boot_names_add(const char *path, uint32_t node);
