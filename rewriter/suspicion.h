/* Whatever might be a target or data. A false alarm here costs a rewrite, never correctness. */
#pragma once

#include "code.h"

/* Adds MARK_TARGET and MARK_DATA, once the flow of control has been followed. */
void suspicion_add_marks(struct code *code);
