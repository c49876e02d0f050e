/*
 * SSE and x87 state. The kernel is compiled not to use either, so they belong to the running thread
 * until another is chosen. FXSAVE is all there is: XRSTOR could load PKRU, so CR4.OSXSAVE stays 0.
 */
#pragma once

#include <lib/base.h>
#include <record.h>

struct fpu_state {
    _Alignas(16) uint16_t x87_control;
    uint8_t x87_other[22];
    uint32_t sse_control;
    uint8_t registers[484];
};

static inline void fpu_init(struct fpu_state *state)
{
    memset(state, 0, sizeof(*state));
    state->x87_control = X87_CONTROL_DEFAULT;
    state->sse_control = SSE_CONTROL_DEFAULT;
}

static inline void fpu_save(struct fpu_state *state)
{
    __asm__ volatile("fxsave64 %0" : "=m"(*state));
}

/* On AMD CPUs and under QEMU, FXRSTOR alone would leave the last thread's x87 pointers in place. */
static inline void fpu_load(const struct fpu_state *state)
{
    __asm__ volatile("fninit; fxrstor64 %0" : : "m"(*state));
}
