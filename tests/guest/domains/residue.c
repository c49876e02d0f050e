#include "residue.h"

#include <stdint.h>
#include <string.h>

#include <record.h>

#define SIGNIFICAND 0xd1ce5ec2e7c0ffee
#define EXPONENT 0x4123
#define FLAG_BITS 0x3f
#define CONDITION_BITS 0x4700
#define PRECISION_MASK 0x20

static const struct {
    uint64_t significand;
    uint16_t exponent;
} secret = {SIGNIFICAND, EXPONENT};

static const int32_t seven = 7;

/* A section of its own, so that the linker names its bounds. */
__attribute__((section("residue"), noinline)) void residue_leave(enum residue_way way)
{
    const uint16_t unmasked = X87_CONTROL_DEFAULT & ~PRECISION_MASK;
    const uint16_t masked = X87_CONTROL_DEFAULT;

    __asm__ volatile("fninit; .rept 8; fldt %0; .endr" : : "m"(secret));
    if (way == RESIDUE_PENDING || way == RESIDUE_HIDDEN)
        __asm__ volatile("fldcw %0" : : "m"(unmasked));
    if (way == RESIDUE_INEXACT) {
        __asm__ volatile("fidivl %0; fxam; emms" : : "m"(seven));
        __builtin_ia32_ldmxcsr(SSE_CONTROL_DEFAULT | FLAG_BITS);
    } else if (way == RESIDUE_PENDING) {
        __asm__ volatile("fidivl %0" : : "m"(seven));
    } else if (way == RESIDUE_HIDDEN) {
        __asm__ volatile("fidivl %0; fnclex; fldcw %1; emms" : : "m"(seven), "m"(masked));
    } else if (way == RESIDUE_MMX) {
        __asm__ volatile("movq %0, %%mm3" : : "m"(secret));
    } else {
        __asm__ volatile("emms");
    }
}

extern const char code_start[] __asm__("__start_residue"), code_end[] __asm__("__stop_residue");

/* Slots differ only above bit 32, so these pointers are alike in every copy of this program. */
long residue_found(void)
{
    uint32_t sse = __builtin_ia32_stmxcsr();
    struct {
        uint32_t control, status, tags, instruction, opcode, data, data_selector;
        uint8_t registers[8][10];
    } state;
    long found = 0;

    __asm__ volatile("fnsave %0" : "=m"(state));
    for (int i = 0; i < 8; i++)
        if (!memcmp(state.registers[i], &secret.significand, sizeof(secret.significand)) ||
            !memcmp(state.registers[i] + 8, &secret.exponent, sizeof(secret.exponent)))
            found |= FOUND_VALUE;
    if (state.instruction - (uint32_t)(uintptr_t)code_start < (uint32_t)(code_end - code_start) ||
        state.data == (uint32_t)(uintptr_t)&secret || state.data == (uint32_t)(uintptr_t)&seven)
        found |= FOUND_POINTER;
    return found | (state.status & CONDITION_BITS ? FOUND_CONDITION : 0) |
           (state.status & FLAG_BITS ? FOUND_X87_FLAGS : 0) |
           (sse & FLAG_BITS ? FOUND_SSE_FLAGS : 0);
}
