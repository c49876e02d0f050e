/*
 * The kernel's memory, object and chain code under sanitizers, driven by random programs that also
 * lie in their call records and run out of memory. CHCORE_SEED=N gives them other choices.
 */
#include <asm/hwcap2.h>
#include <cpuid.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cases.h"
#include "life.h"

#define LIVES 10
#define DEEDS 15000
#define MIB (1ul << 20)
#define PATIENCE_SECONDS 100
#define SKIPPED 77
#define UNSHARED 78

/* The kernel's state is global, so each life is a process of its own. */
static void live_often(size_t memory_bytes, bool has_vmfunc)
{
    const char *given = getenv("CHCORE_SEED");
    uint64_t first = (given ? strtoull(given, NULL, 10) : 1) * LIVES;
    unsigned unshared = 0;

    for (uint64_t seed = first; seed < first + LIVES; seed++) {
        int status;
        pid_t child = fork();
        if (child == 0) {
            alarm(PATIENCE_SECONDS);
            _exit(live_once(seed, memory_bytes, has_vmfunc, DEEDS) ? UNSHARED : 0);
        }
        REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
        if (WIFEXITED(status) && WEXITSTATUS(status) == UNSHARED)
            unshared++;
        else if (status)
            FAIL("life %lu ended with status %#x", seed, status);
    }
    CHECK(memory_bytes < 32 * MIB || unshared > 0);
}

TEST(everything_comes_back_on_a_machine_that_is_always_short)
{
    live_often(4 * MIB, false);
}

TEST(everything_comes_back_on_a_machine_with_room_for_large_pages)
{
    live_often(32 * MIB, false);
}

/* Half of this memory holds the root tables of the views. */
TEST(everything_comes_back_on_a_short_machine_with_bridges)
{
    live_often(8 * MIB, true);
}

int main(int argc, char **argv)
{
    unsigned eax, ebx, ecx = 0, edx;

    __get_cpuid(1, &eax, &ebx, &ecx, &edx);
    /* Gates need tokens, and those in ring 3 need WRGSBASE. */
    bool is_able = (ecx & bit_RDRND) && (getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE);
    return is_able ? run_tests(argc, argv) : SKIPPED;
}
