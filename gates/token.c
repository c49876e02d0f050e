#include "gate.h"

#define DRAWS 256 /* RDRAND fails only under contention, and rarely */

/*
 * A jump into the middle of a token runs its bytes, and whatever they did would give them away: a
 * push, a store, even the address of a fault. So a token is made of prefixes and of opcodes that
 * 64-bit mode does not have, and ends with one of the latter.
 * Entered anywhere, it raises #UD on the spot. That leaves 19 * 46^7 tokens, or 42.9 bits.
 */
#define UNDEFINED_OPCODES 19
#define DOUBTED_OPCODES 3
static const uint8_t alphabet[] = {
    0xce, 0xd4, 0xd6,                                           /* doubted: see gate.h */
    0x06, 0x07, 0x0e, 0x16, 0x17, 0x1e, 0x1f, 0x27, 0x2f, 0x37, /* undefined */
    0x3f, 0x60, 0x61, 0x82, 0x9a, 0xea,                         /* undefined */
    0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, /* legacy prefixes */
    0xf3, 0x40, 0x41, 0x42, 0x43, 0x44, 0x45, 0x46, 0x47, 0x48, /* and REX */
    0x49, 0x4a, 0x4b, 0x4c, 0x4d, 0x4e, 0x4f,
};

bool gate_doubted_opcodes_fault;

/* Takes the next digit of the fraction `*random` / 2^64. `from` begins with the doubted opcodes. */
static uint64_t take_byte(uint64_t *random, const uint8_t *from, uint64_t choices)
{
    unsigned skipped = gate_doubted_opcodes_fault ? 0 : DOUBTED_OPCODES;
    unsigned __int128 product = (unsigned __int128)*random * (choices - skipped);

    *random = (uint64_t)product;
    return from[skipped + (product >> 64)];
}

static bool draw_random(uint64_t *random)
{
    for (int draw = 0; draw < DRAWS; draw++) {
        bool valid;
        __asm__ volatile("rdrand %0" : "=r"(*random), "=@ccc"(valid));
        if (valid && *random != 0 && *random != UINT64_MAX) /* as a broken RDRAND gives */
            return true;
    }
    return false;
}

/* From the last byte in memory to the first. */
static uint64_t take_bytes(uint64_t *random, int count)
{
    uint64_t bytes = take_byte(random, alphabet, UNDEFINED_OPCODES);

    while (--count)
        bytes = bytes << 8 | take_byte(random, alphabet, sizeof(alphabet));
    return bytes;
}

bool gate_draw_token(uint64_t *token)
{
    uint64_t random;

    if (!draw_random(&random))
        return false;
    *token = take_bytes(&random, sizeof(*token));
    return true;
}

/*
 * The tail adds 18.1 bits, to make 61. The kernel's PKRU ends in 00, an ADD that would take the
 * tail's first byte for its ModRM: so that byte is one that names two registers, and no memory.
 */
bool gate_draw_tail(uint32_t *tail)
{
    static const uint8_t first[] = {0xce, 0xd4, 0xd6, 0xea, 0xf0, 0xf2, 0xf3};
    uint64_t random;

    if (!draw_random(&random))
        return false;
    *tail = (uint32_t)take_bytes(&random, sizeof(*tail) - 1) << 8;
    *tail |= (uint32_t)take_byte(&random, first, sizeof(first));
    return true;
}
