/* Instruction forms, and random instances of them with a sequence planted at a chosen byte. */
#pragma once

#include <rewriter/instruction.h>
#include <rewriter/scan.h>

#define NO_MODRM (-1)
#define ANY_REG 8

struct form {
    const char *opcode; /* with its prefixes, in hexadecimal */
    int reg;            /* ModRM's middle field */
    size_t immediate;   /* how many bytes follow the address */
};

enum addressing {
    BY_REGISTER,
    BY_BASE,
    BY_DISP8,
    BY_DISP32,
    BY_SIB,
    BY_SIB_DISP8,
    BY_SIB_DISP32,
    BY_STACK_DISP8,
    BY_STACK_DISP32,
    BY_ABSOLUTE,
    BY_RIP,
    ADDRESSINGS,
};

extern const struct form forms[];
extern const size_t form_count;

/* Three instructions: one before, the form's, and one after. */
struct sample {
    uint8_t bytes[64];
    size_t starts[4]; /* and where the last ends */
};

/*
 * `position` counts from the form's first byte, and may be -1 or -2. False if this draw does not
 * keep the form, which for most positions in an opcode no draw does.
 */
bool sample_draw(struct sample *sample, const struct form *form, enum addressing addressing,
                 enum forbidden kind, int position);
