/*
 * The x87, SSE and AVX state, and FS. The kernel is compiled to use none of it, so it belongs to
 * the running thread until another is chosen.
 */
#pragma once

#include <arch/cpu.h>
#include <record.h>

/* As XSAVE lays it out. FXSAVE fills the first 512 bytes. */
struct fpu_state {
    _Alignas(64) uint16_t x87_control;
    uint8_t x87_other[22];
    uint32_t sse_control;
    uint8_t registers[484 + 64 + 256];
    uint64_t fs_base;
};

#define FPU_AT_START ((struct fpu_state){X87_CONTROL_DEFAULT, .sse_control = SSE_CONTROL_DEFAULT})

static inline void fpu_save(struct fpu_state *state)
{
    if (cpu_offers & USES_AVX)
        __asm__ volatile("xsave64 %0" : "+m"(*state) : "a"(XCR0_X87_SSE_AVX), "d"(0));
    else
        __asm__ volatile("fxsave64 %0" : "=m"(*state));
    if (cpu_offers & USES_FS)
        __asm__ volatile("rdfsbase %0" : "=r"(state->fs_base));
}

/* On AMD CPUs and under QEMU, restoring alone would leave the last thread's x87 pointers. */
static inline void fpu_load(const struct fpu_state *state)
{
    if (cpu_offers & USES_AVX)
        __asm__ volatile("fninit; xrstor64 %0" : : "m"(*state), "a"(XCR0_X87_SSE_AVX), "d"(0));
    else
        __asm__ volatile("fninit; fxrstor64 %0" : : "m"(*state));
    if (cpu_offers & USES_FS)
        __asm__ volatile("wrfsbase %0" : : "r"(state->fs_base));
}
