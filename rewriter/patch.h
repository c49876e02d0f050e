/* Removes one sequence, by changing one of the instructions that its bytes belong to. */
#pragma once

#include "emit.h"
#include "rewrite.h"

/* Why the sequence at `address` must stay, judging by the marks alone; or OUTCOME_REMOVED. */
enum outcome patch_judge(const struct code *code, uint64_t address);

/* For a sequence that has passed that. Creates no other, and on failure changes nothing. */
enum outcome patch_remove(struct code *code, struct emitter *emitter, uint64_t address);
