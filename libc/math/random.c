/*
 * rand and random, which give the same numbers for a seed as on Linux, so that a seeded program
 * does the same there and here. Neither newlib's nor musl's do, and newlib has a seed for each
 * thread. The generator is BSD's: each word is the sum of two earlier ones.
 */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

#include <chcore/lock.h>

#include "base/fork.h"

/* A bigger state gets a longer period. The smallest is a linear congruential generator. */
static const struct shape {
    size_t bytes;
    unsigned words, distance;
} shapes[] = {{8, 1, 0}, {32, 7, 3}, {64, 15, 1}, {128, 31, 3}, {256, 63, 1}};

#define SHAPES (sizeof(shapes) / sizeof(shapes[0]))

/* All of it is in the caller's array, which may have any alignment. */
struct __attribute__((packed, may_alias)) state {
    uint16_t shape, position;
    uint32_t words[];
};

static struct lock lock ZEROED_BY_FORK;
static struct state *current;

static uint32_t congruential(uint32_t value)
{
    return value * 1103515245 + 12345;
}

static long draw(struct state *state)
{
    const struct shape *shape = &shapes[state->shape];

    if (!shape->distance)
        return state->words[0] = congruential(state->words[0]) & INT32_MAX;

    unsigned rear = state->position, front = rear + shape->distance;
    if (front >= shape->words)
        front -= shape->words;
    state->position = rear + 1 < shape->words ? rear + 1 : 0;
    return (state->words[front] += state->words[rear]) >> 1;
}

static void sow(struct state *state, unsigned seed)
{
    const struct shape *shape = &shapes[state->shape];
    int64_t word = (int32_t)(seed ? seed : 1);

    state->position = 0;
    for (unsigned i = 0; i < shape->words; i++) {
        state->words[i] = (uint32_t)word;
        word = (word * 16807 % INT32_MAX + INT32_MAX) % INT32_MAX;
    }
    /* The first numbers still show the seed. */
    for (unsigned i = 0; shape->distance && i < 10 * shape->words; i++)
        draw(state);
}

static struct state *acquire(void)
{
    static uint32_t first[32];

    lock_acquire(&lock);
    if (!current) {
        current = (struct state *)first;
        current->shape = 3;
        sow(current, 1);
    }
    return current;
}

int rand(void)
{
    long number = draw(acquire());

    lock_release(&lock);
    return (int)number;
}

void srand(unsigned seed)
{
    sow(acquire(), seed);
    lock_release(&lock);
}

long random(void)
{
    return rand();
}

void srandom(unsigned seed)
{
    srand(seed);
}

static char *install(struct state *state)
{
    struct state *before = acquire();

    current = state;
    lock_release(&lock);
    return (char *)before;
}

char *setstate(char *array)
{
    struct state *state = (struct state *)array;

    if (state && state->shape < SHAPES && state->position < shapes[state->shape].words)
        return install(state);
    errno = EINVAL;
    return NULL;
}

char *initstate(unsigned seed, char *array, size_t size)
{
    struct state *state = (struct state *)array;

    if (size < shapes[0].bytes) {
        errno = EINVAL;
        return NULL;
    }
    state->shape = SHAPES - 1;
    while (shapes[state->shape].bytes > size)
        state->shape--;
    sow(state, seed);
    return install(state);
}

/* The low bits of the congruential generator repeat soon, so three steps give 11, 10 and 10 bits.
 */
int rand_r(unsigned *seed)
{
    unsigned number = 0;

    for (int step = 0; step < 3; step++) {
        *seed = congruential(*seed);
        number = number << 10 | (*seed >> 16 & (step ? 0x3ff : 0x7ff));
    }
    return (int)number;
}
