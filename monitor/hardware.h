/* The instructions that both back ends use. The monitor may not borrow the kernel's. */
#pragma once

#include <stdint.h>

#define RFLAGS_ONE 0x002ul
#define RFLAGS_IF 0x200ul
#define DR7_AT_RESET 0x400

struct cpuid {
    uint32_t eax, ebx, ecx, edx;
};

struct table_register {
    uint16_t limit;
    uint64_t base;
} __attribute__((packed));

static inline struct cpuid cpuid(uint32_t leaf, uint32_t subleaf)
{
    struct cpuid out;

    __asm__ volatile("cpuid"
                     : "=a"(out.eax), "=b"(out.ebx), "=c"(out.ecx), "=d"(out.edx)
                     : "a"(leaf), "c"(subleaf));
    return out;
}

static inline uint64_t rdmsr(uint32_t msr)
{
    uint32_t low;
    uint32_t high;

    __asm__ volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(msr));
    return (uint64_t)high << 32 | low;
}

static inline void wrmsr(uint32_t msr, uint64_t value)
{
    __asm__ volatile("wrmsr" : : "c"(msr), "a"((uint32_t)value), "d"((uint32_t)(value >> 32)));
}

/* Neither vendor switches PKRU, so after an exit this is the guest's. */
static inline uint32_t rdpkru(void)
{
    uint32_t value;

    __asm__ volatile("rdpkru" : "=a"(value) : "c"(0) : "rdx");
    return value;
}

static inline void port_out(uint16_t port, unsigned bytes, uint32_t value)
{
    if (bytes == 1)
        __asm__ volatile("out %b0, %1" : : "a"(value), "d"(port));
    else if (bytes == 2)
        __asm__ volatile("out %w0, %1" : : "a"(value), "d"(port));
    else
        __asm__ volatile("out %0, %1" : : "a"(value), "d"(port));
}

/* Gives what the instruction makes of `rax`. */
static inline uint64_t port_in(uint16_t port, unsigned bytes, uint64_t rax)
{
    if (bytes == 1)
        __asm__ volatile("in %1, %b0" : "+a"(rax) : "d"(port));
    else if (bytes == 2)
        __asm__ volatile("in %1, %w0" : "+a"(rax) : "d"(port));
    else
        __asm__ volatile("in %1, %k0" : "+a"(rax) : "d"(port));
    return rax;
}
