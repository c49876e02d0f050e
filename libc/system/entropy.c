/* getentropy, from RDRAND. */
#include <cpuid.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include <chcore/posix.h>

#define ENTROPY_MAX 256
#define RDRAND_TRIES 10 /* Intel's DRNG guide: ten failures in a row mean a broken CPU */

static bool has_rdrand(void)
{
    static bool known; /* CPUID is slow under a hypervisor */
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;

    if (!known)
        known = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && ecx & bit_RDRND;
    return known;
}

static bool random_word(uint64_t *word)
{
    bool drawn = false;

    for (int i = 0; i < RDRAND_TRIES && !drawn; i++) {
        uint64_t value = 0;
        __asm__ volatile("rdrand %0" : "=r"(value), "=@ccc"(drawn));
        *word = value;
    }
    return drawn;
}

int getentropy(void *bytes, size_t size)
{
    if (size > ENTROPY_MAX)
        return (int)posix_failure(-EIO);
    if (!has_rdrand())
        return (int)posix_failure(-ENOSYS);
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (!random_word(&word))
            return (int)posix_failure(-EIO);
        memcpy((char *)bytes + at, &word, size - at < sizeof(word) ? size - at : sizeof(word));
    }
    return 0;
}
