/* The boot image's files below a mount point would be hidden, so a new volume gets copies. */
#pragma once

#include "core/volume.h"

/* What cannot be copied is named in the kernel's log. */
void seed_volume(struct volume *volume, const char *mount_point);
