/*
 * Emits code with the effect of one instruction: on registers, flags and memory, the 128 bytes of
 * the red zone included. Only the stack below the red zone may differ.
 */
#pragma once

#include "emit.h"

/* False for what must run at its own address, or cannot be told apart from what must. */
bool relocate_is_possible(const struct instruction *instruction);

/* For a call this emits only the jump, and expects the return address to have been pushed. */
void relocate(struct emitter *emitter, const struct instruction *instruction);
