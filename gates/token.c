#include "gate.h"

/* RDRAND fails only under contention, and rarely. A third of what it gives passes the filter. */
#define DRAWS 256

/*
 * A jump into the middle of a token runs its bytes. Without these it can neither spell a forbidden
 * instruction, all of which begin with 0F, nor branch back to the jumper with bytes in a register.
 */
static bool is_risky_opcode(uint8_t byte)
{
    switch (byte) {
    case 0x0f:
    case 0x70 ... 0x7f: /* Jcc */
    case 0xe0 ... 0xe3: /* LOOP, JRCXZ */
    case 0xc2 ... 0xc3: /* RET */
    case 0xca ... 0xcb:
    case 0xcf:          /* IRET */
    case 0xe8 ... 0xe9: /* CALL, JMP */
    case 0xeb:
    case 0xff:
        return true;
    default:
        return false;
    }
}

static bool is_fit(uint64_t token)
{
    for (unsigned shift = 0; shift < 64; shift += 8)
        if (is_risky_opcode((uint8_t)(token >> shift)))
            return false;
    return token != 0; /* 0 and all ones are what a broken RDRAND gives */
}

bool gate_draw_token(uint64_t *token)
{
    for (int draw = 0; draw < DRAWS; draw++) {
        uint64_t value;
        bool valid;
        __asm__ volatile("rdrand %0" : "=r"(value), "=@ccc"(valid));
        if (valid && is_fit(value)) {
            *token = value;
            return true;
        }
    }
    return false;
}
