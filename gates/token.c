#include "gate.h"

#define DRAWS 256 /* RDRAND fails only under contention, and rarely */

/*
 * A jump into the middle of a token runs its bytes, and whatever they did would give them away: a
 * push, a store, even the address of a fault. So a token is made of prefixes and of opcodes that
 * 64-bit mode does not have, and ends with one of the latter.
 * Entered anywhere, it raises #UD on the spot. That leaves 19 * 46^7 tokens, or 42.9 bits.
 */
#define UNDEFINED_OPCODES 19
static const uint8_t alphabet[] = {
    0x06, 0x07, 0x0e, 0x16, 0x17, 0x1e, 0x1f, 0x27, 0x2f, 0x37, /* undefined */
    0x3f, 0x60, 0x61, 0x82, 0x9a, 0xce, 0xd4, 0xd6, 0xea,       /* undefined */
    0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, /* legacy prefixes */
    0xf3, 0x40, 0x41, 0x42, 0x43, 0x44, 0x45, 0x46, 0x47, 0x48, /* and REX */
    0x49, 0x4a, 0x4b, 0x4c, 0x4d, 0x4e, 0x4f,
};

/* Takes the next digit, in that base, of the fraction `*random` / 2^64. */
static uint64_t take_byte(uint64_t *random, uint64_t choices)
{
    unsigned __int128 product = (unsigned __int128)*random * choices;

    *random = (uint64_t)product;
    return alphabet[product >> 64];
}

bool gate_draw_token(uint64_t *token)
{
    for (int draw = 0; draw < DRAWS; draw++) {
        uint64_t random;
        bool valid;
        __asm__ volatile("rdrand %0" : "=r"(random), "=@ccc"(valid));
        if (!valid || random == 0 || random == UINT64_MAX) /* as a broken RDRAND gives */
            continue;
        *token = take_byte(&random, UNDEFINED_OPCODES);
        for (int i = 1; i < 8; i++)
            *token = *token << 8 | take_byte(&random, sizeof(alphabet));
        return true;
    }
    return false;
}
