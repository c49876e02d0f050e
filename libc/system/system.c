/* What a program may ask about itself and the machine. */
#include <cpuid.h>
#include <limits.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <chcore/posix.h>
#include <chcore/syscall.h>

#define ENTROPY_MAX 256
#define RDRAND_TRIES 10 /* Intel's DRNG guide: ten failures in a row mean a broken CPU */

pid_t getpid(void)
{
    return (pid_t)process_page()->pid;
}

int getpagesize(void)
{
    return PAGE_BYTES;
}

long sysconf(int name)
{
    struct system_info info = {0};

    switch (name) {
    case _SC_ARG_MAX:
        return ARG_MAX;
    case _SC_CLK_TCK:
        return CLOCKS_PER_SEC;
    case _SC_IOV_MAX:
        return IOV_MAX;
    case _SC_PAGESIZE:
        return PAGE_BYTES;
    case _SC_OPEN_MAX:
        return OPEN_MAX;
    case _SC_NPROCESSORS_CONF:
    case _SC_NPROCESSORS_ONLN:
        usys_system_info(&info);
        return info.cpus;
    default:
        return posix_failure(-EINVAL);
    }
}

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
