/* One life of the machine. The kernel's errno.h cannot meet the host's, so this includes neither.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Boots, does random deeds, ends every process but the first, and aborts unless all is as it was.
 * Gives whether a write met a page that a fork had shared, which not every life comes to.
 */
bool live_once(uint64_t seed, size_t memory_bytes, bool has_vmfunc, unsigned deeds);
