/* The boot archives, mapped and indexed on first use. The index never changes afterwards. */
#pragma once

#include "files/tree.h"

/* A device is a node of type S_IFCHR whose size is its enum fd_kind. */
extern struct tree boot_image;

/* Gives 0 once boot_image is ready, or a negated errno; a later call tries again. */
int boot_image_load(void);
