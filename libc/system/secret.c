#include <chcore/secret.h>

#include <unistd.h>

#include <chcore/slot.h>

#define GOLDEN_RATIO_64 0x9e3779b97f4a7c15ULL

uint64_t secret_word(void)
{
    uint64_t word = 0;

    if (getentropy(&word, sizeof(word)) == 0)
        return word;
    word = clock_ticks() * GOLDEN_RATIO_64;
    return word ^ word >> 32;
}
