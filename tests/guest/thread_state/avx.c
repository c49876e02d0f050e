#include <immintrin.h>
#include <pthread.h>

#include <chcore/clock.h>
#include <chcore/process.h>

#include "cases.h"

static _Atomic bool is_over;
static _Atomic long rounds[2];

/* The sums stay in all eight lanes of a register, while the thread is preempted and moved. */
__attribute__((target("avx2"))) static void *count_in_lanes(void *number)
{
    const int base = 8 * (int)(uintptr_t)number + 1;
    const __m256i steps =
        _mm256_add_epi32(_mm256_set1_epi32(base), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    __m256i sums = _mm256_setzero_si256();
    uint32_t lanes[8], count = 0;

    for (; !is_over; count++, rounds[(uintptr_t)number]++) {
        sums = _mm256_add_epi32(sums, steps);
        __asm__("" : "+x"(sums));
    }
    _mm256_storeu_si256((__m256i *)lanes, sums);
    for (int i = 0; i < 8; i++)
        CHECK_EQ(lanes[i], count * (base + i));
    return NULL;
}

TEST(avx2_registers_survive_preemption_and_migration)
{
    pthread_t threads[2];

    REQUIRE(__builtin_cpu_supports("avx2"));
    for (uintptr_t i = 0; i < 2; i++)
        REQUIRE(pthread_create(&threads[i], NULL, count_in_lanes, (void *)i) == 0);
    for (int move = 0; move < 4; move++) {
        long first = rounds[0], second = rounds[1];
        while (rounds[0] == first || rounds[1] == second)
            usys_sleep(clock_now() + NS_PER_MS);
        CHECK(process_migrate(NULL, move % 2 ? PLACEMENT_USER : PLACEMENT_KERNEL, NULL, NULL) >= 0);
    }
    is_over = true;
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}
