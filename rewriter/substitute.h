/* The instructions that relocate.h cannot copy, done with scratch registers instead. */
#pragma once

#include "emit.h"

/* For an instruction whose own bytes hold a sequence: the same operation, on other operands. */
void substitute(struct emitter *emitter, const struct instruction *instruction);

/* For a call so short that no other call fits in its place. */
void push_return_address(struct emitter *emitter, const struct instruction *call);
