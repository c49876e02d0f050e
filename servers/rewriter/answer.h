/* Turns the rewriter's output, a whole file, into the pages that differ. */
#pragma once

#include "protocol.h"

/* Rewrites the `desk->file_bytes` at `file`, and fills in the rest of the desk. */
void answer_write(struct rewriter_desk *desk, const uint8_t *file);
