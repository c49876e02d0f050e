/*
 * Tells instructions from data, and finds where control can arrive.
 *
 * The two answers err in opposite directions. A byte counts as an instruction only on evidence:
 * control flows to it from a function's start. It counts as a target, or as data, on suspicion.
 */
#pragma once

#include "code.h"

/* Sets every mark but MARK_PATCHED. False for want of memory. */
bool flow_analyze(struct code *code);
