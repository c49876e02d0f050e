/* The child's half of the start block. */
#pragma once

#include <chcore/start.h>

/* Whether the size is in range and the block holds exactly the strings that it counts. */
bool start_block_is_valid(const struct start_block *block);
