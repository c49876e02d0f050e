/*
 * The measuring half of `tools/chcore bench instructions`: Table 1 of the UnderBridge paper. A bare
 * CR3 write or SYSRET cannot be timed inside a real system, so this is a kernel of its own.
 *
 * It writes a line a sample to QEMU's debug console: the case, the ticks, and the repetitions.
 */
#include <cpuid.h>
#include <stdint.h>

#define WARM_UP_SAMPLES 10
#define SAMPLES 101
#define ROUNDS 32
#define UNROLLED 32
#define DEBUG_CONSOLE 0xe9
#define CPUID_PCID (1u << 17)
#define CR4_PCIDE (1ul << 17)
#define CR4_PKE (1ul << 22)
#define CR3_KEEP_TLB (1ul << 63)

void drop_to_ring3(void);
void empty_function(void);

static void print(const char *text)
{
    for (; *text; text++)
        __asm__ volatile("outb %0, %1" : : "a"(*text), "N"(DEBUG_CONSOLE));
}

static void print_number(uint64_t number)
{
    char text[24];
    char *first = &text[sizeof(text) - 1];

    *first = '\0';
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    *--first = ' ';
    print(first);
}

static inline uint64_t fenced_ticks(void)
{
    uint32_t low, high;

    __asm__ volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high));
    return (uint64_t)high << 32 | low;
}

/* Printing leaves the guest, so it waits until all samples are taken. `value` is in %[value]. */
#define MEASURE(name, instruction, value_)                                                    \
    do {                                                                                      \
        uint64_t ticks[SAMPLES];                                                              \
        for (unsigned sample = 0; sample < WARM_UP_SAMPLES + SAMPLES; sample++) {             \
            uint64_t start = fenced_ticks();                                                  \
            for (unsigned round = 0; round < ROUNDS; round++)                                 \
                __asm__ volatile("xor %%ecx, %%ecx; .rept %c[times]; " instruction "; .endr"  \
                                 :                                                            \
                                 : [times] "i"(UNROLLED), [value] "b"(value_), "a"(0), "d"(0) \
                                 : "rcx", "r11", "memory");                                   \
            ticks[sample % SAMPLES] = fenced_ticks() - start;                                 \
        }                                                                                     \
        print_samples(name, ticks);                                                           \
    } while (0)

static void print_samples(const char *name, const uint64_t ticks[SAMPLES])
{
    for (unsigned i = 0; i < SAMPLES; i++) {
        print(name);
        print_number(ticks[i]);
        print_number((uint64_t)ROUNDS * UNROLLED);
        print("\n");
    }
}

static void enable(uint64_t cr4_bit)
{
    uint64_t cr4;

    __asm__ volatile("mov %%cr4, %0" : "=r"(cr4));
    __asm__ volatile("mov %0, %%cr4" : : "r"(cr4 | cr4_bit));
}

int main(void)
{
    unsigned eax, ebx, ecx, edx;
    uint64_t root;

    MEASURE("call", "call *%[value]", empty_function);
    if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (ecx & bit_PKU)) {
        enable(CR4_PKE);
        MEASURE("wrpkru", "wrpkru", 0);
    }
    __asm__ volatile("mov %%cr3, %0" : "=r"(root));
    MEASURE("cr3-write-flush", "mov %[value], %%cr3", root);
    if (__get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & CPUID_PCID)) {
        enable(CR4_PCIDE);
        MEASURE("cr3-write", "mov %[value], %%cr3", root | CR3_KEEP_TLB);
    }
    drop_to_ring3();
    MEASURE("syscall-sysret", "syscall", 0);
    return 0;
}
