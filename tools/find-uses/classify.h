/* What one instruction does with the CPU's state beyond the general registers. */
#pragma once

#include <rewriter/instruction.h>

/* Gives USES_* bits. An instruction for state that they do not name counts as everything. */
uint32_t instruction_uses(const struct instruction *instruction);
