/* What a computation can leave in the floating-point units, and a search for it. */
#pragma once

enum residue_way {
    RESIDUE_EXACT,   /* values in every register, and a status word of 0 */
    RESIDUE_INEXACT, /* exception flags too, in both units */
    RESIDUE_PENDING, /* an unmasked exception that has yet to fire */
    RESIDUE_HIDDEN,  /* the same, dismissed: on some CPUs only this sets the data pointer */
    RESIDUE_MMX,
    RESIDUE_WAYS,
};

enum {
    FOUND_VALUE = 1,
    FOUND_POINTER = 2,
    FOUND_CONDITION = 4,
    FOUND_X87_FLAGS = 8,
    FOUND_SSE_FLAGS = 16,
    FOUND_FLAGS = FOUND_X87_FLAGS | FOUND_SSE_FLAGS,
};

void residue_leave(enum residue_way way);

/* Gives the FOUND_ bits, and dismisses any exception that is pending. */
long residue_found(void);
