/* How every case is measured: batches of operations, a warm-up, then the median and its spread. */
#pragma once

#include "machine.h"

#define MAX_SAMPLES 101
#define BATCH_FAILED UINT64_MAX

struct workload {
    const char *name;
    unsigned operations; /* in one batch */
    unsigned samples;    /* batches that count: odd, and at most MAX_SAMPLES */
    /* Optional. Runs before each batch, and is neither timed nor counted. */
    bool (*prepare)(const void *context);
    /* Runs one batch and gives the ticks that it took, or complains and gives BATCH_FAILED. */
    uint64_t (*run)(const void *context, unsigned operations);
    const void *context;
};

/* Measures one case and prints its row. */
bool measure(const struct workload *workload);

/* The clock, with everything before it finished and nothing after it begun. */
static inline uint64_t fenced_ticks(void)
{
    __asm__ volatile("lfence" : : : "memory");
    uint64_t ticks = __builtin_ia32_rdtsc();
    __asm__ volatile("lfence" : : : "memory");
    return ticks;
}

/* For operations as short as one call. Emulation makes them slow; real CPUs need many to time. */
static inline unsigned short_batch(void)
{
    return machine_clock() == CLOCK_CYCLES ? 2048 : 64;
}

static inline bool measure_short(const char *name, uint64_t (*run)(const void *, unsigned),
                                 const void *context)
{
    return measure(&(struct workload){
        .name = name,
        .operations = short_batch(),
        .samples = MAX_SAMPLES,
        .run = run,
        .context = context,
    });
}

/* The ticks for `count` (a multiple of 16) runs of `statement`, unrolled to hide the loop. */
#define TIME_REPEATED(count, statement)                              \
    ({                                                               \
        uint64_t start_ = fenced_ticks();                            \
        for (unsigned round_ = (count) / 16; round_ > 0; round_--) { \
            _Pragma("GCC unroll 16") for (int i_ = 0; i_ < 16; i_++) \
            {                                                        \
                statement;                                           \
            }                                                        \
        }                                                            \
        fenced_ticks() - start_;                                     \
    })
