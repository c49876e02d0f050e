/* A typed usys_NAME() for each system call in <uapi/syscall_table.h>, which documents them. */
#pragma once

#include <errno.h>

#include <chcore/slot.h>
#include <uapi/syscall_numbers.h>

/* What neither the kernel nor a server preserves, apart from the argument registers and rbp. */
#define CHCORE_CALL_CLOBBERS                                                                   \
    "rbx", "rcx", "rdx", "r11", "r12", "r13", "r14", "r15", "xmm0", "xmm1", "xmm2", "xmm3",    \
        "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13",    \
        "xmm14", "xmm15", "st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)", \
        "cc", "memory"

static inline long usys_raw(uint64_t number, uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
    register uint64_t r10 __asm__("r10") = number;
    register uint64_t r8 __asm__("r8") = c;
    register uint64_t r9 __asm__("r9") = d;
    long result;

    __asm__ volatile("push %%rbp\n\t"
                     "call __ehdr_start + %c[page]\n\t"
                     "pop %%rbp"
                     : "=a"(result), "+D"(a), "+S"(b), "+r"(r8), "+r"(r9), "+r"(r10)
                     : [page] "i"(SLOT_SYSCALL - SLOT_IMAGE)
                     : CHCORE_CALL_CLOBBERS);
    return result;
}

#define USYS_WORDS0() 0, 0, 0, 0
#define USYS_WORDS1(A, a) (uint64_t)(a), 0, 0, 0
#define USYS_WORDS2(A, a, B, b) (uint64_t)(a), (uint64_t)(b), 0, 0
#define USYS_WORDS3(A, a, B, b, C, c) (uint64_t)(a), (uint64_t)(b), (uint64_t)(c), 0
#define USYS_WORDS4(A, a, B, b, C, c, D, d) \
    (uint64_t)(a), (uint64_t)(b), (uint64_t)(c), (uint64_t)(d)

#define SYSCALL(name, ...)                                                              \
    static inline long usys_##name(SYSCALL_BY_ARITY(SYSCALL_PARAMETERS, ##__VA_ARGS__)) \
    {                                                                                   \
        return usys_raw(SYS_##name, SYSCALL_BY_ARITY(USYS_WORDS, ##__VA_ARGS__));       \
    }
#include <uapi/syscall_table.h>
#undef SYSCALL
