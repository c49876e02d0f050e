/* SHA-256, as FIPS 180-4 defines it. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "filter.h"
#include "options.h"
#include "utility.h"

#define ROUNDS 64
#define WORDS 8
#define BLOCK_BYTES 64
#define PIECE_BYTES (120 * 1024)

const char utility_usage[] = "sha256sum [FILE...]";

static uint32_t initial[WORDS];
static uint32_t constants[ROUNDS];

/* The first 32 bits of the fraction of a square or cube root, found bit by bit. */
static uint32_t root_fraction(unsigned number, unsigned degree)
{
    uint64_t root = 0;

    for (uint64_t bit = (uint64_t)1 << 35; bit; bit >>= 1) {
        unsigned __int128 power = 1;
        for (unsigned i = 0; i < degree; i++)
            power *= root | bit;
        if (power <= (unsigned __int128)number << 32 * degree)
            root |= bit;
    }
    return (uint32_t)root;
}

static void compute_constants(void)
{
    for (unsigned number = 2, primes = 0; primes < ROUNDS; number++) {
        unsigned divisor = 2;
        while (number % divisor)
            divisor++;
        if (divisor < number)
            continue;
        if (primes < WORDS)
            initial[primes] = root_fraction(number, 2);
        constants[primes++] = root_fraction(number, 3);
    }
}

static uint32_t rotate(uint32_t word, unsigned bits)
{
    return word >> bits | word << (32 - bits);
}

static void compress(uint32_t hash[WORDS], const unsigned char *block)
{
    uint32_t w[ROUNDS];
    uint32_t v[WORDS];

    memcpy(w, block, BLOCK_BYTES);
    for (int t = 0; t < 16; t++)
        w[t] = __builtin_bswap32(w[t]);
    for (int t = 16; t < ROUNDS; t++)
        w[t] = (rotate(w[t - 2], 17) ^ rotate(w[t - 2], 19) ^ w[t - 2] >> 10) + w[t - 7] +
               (rotate(w[t - 15], 7) ^ rotate(w[t - 15], 18) ^ w[t - 15] >> 3) + w[t - 16];
    memcpy(v, hash, sizeof(v));
#pragma GCC unroll 8
    for (int t = 0; t < ROUNDS; t++) {
        uint32_t t1 = v[7] + (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25)) +
                      ((v[4] & v[5]) ^ (~v[4] & v[6])) + constants[t] + w[t];
        uint32_t t2 = (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22)) +
                      ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
        v[7] = v[6];
        v[6] = v[5];
        v[5] = v[4];
        v[4] = v[3] + t1;
        v[3] = v[2];
        v[2] = v[1];
        v[1] = v[0];
        v[0] = t1 + t2;
    }
    for (int i = 0; i < WORDS; i++)
        hash[i] += v[i];
}

/* Takes the whole blocks, and moves the rest to the front. Gives the length of that. */
static size_t consume(uint32_t hash[WORDS], unsigned char *bytes, size_t size)
{
    size_t at = 0;

    for (; size - at >= BLOCK_BYTES; at += BLOCK_BYTES)
        compress(hash, bytes + at);
    memmove(bytes, bytes + at, size - at);
    return size - at;
}

static const char *print_sum(FILE *input, const char *name, void *context)
{
    static unsigned char bytes[BLOCK_BYTES + PIECE_BYTES];
    uint32_t hash[WORDS];
    uint64_t bits = 0;
    size_t held = 0;

    (void)context;
    memcpy(hash, initial, sizeof(hash));
    for (ssize_t size; (size = read(fileno(input), bytes + held, PIECE_BYTES));) {
        if (size < 0)
            return strerror(errno);
        bits += (uint64_t)size * 8;
        held = consume(hash, bytes, held + size);
    }
    bytes[held++] = 0x80;
    while ((held + sizeof(bits)) % BLOCK_BYTES)
        bytes[held++] = 0;
    bits = __builtin_bswap64(bits);
    memcpy(bytes + held, &bits, sizeof(bits));
    consume(hash, bytes, held + sizeof(bits));
    for (int i = 0; i < WORDS; i++)
        printf("%08x", (unsigned)hash[i]);
    printf("  %s\n", name ? name : "-");
    return NULL;
}

int main(int argc, char **argv)
{
    argc = read_options(argc, argv, "");
    compute_constants();
    return finish(filter_inputs(argc, argv, print_sum, NULL));
}
