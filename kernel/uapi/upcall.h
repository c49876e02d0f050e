/* Upcalls, on which libc builds signals. docs/signals.md describes both. */
#pragma once

#include <stdint.h>

#define UPCALL_WORDS_OFFSET 72 /* from AREA_RECORD, in the thread's area */

/* The kernel reads these only in the thread's home, and they affect that thread alone. */
struct upcall_words {
    volatile uint32_t
        is_held;             /* an upcall that is due must wait; the kernel sets it as one begins */
    volatile uint8_t is_due; /* upcall_raise sets it, and only the thread clears it */
    volatile uint8_t declines_faults;
    uint8_t extra_stack_mib; /* beyond AREA_STACK_BYTES; this one counts in any process */
};

struct upcall_registers {
    uint64_t r15, r14, r13, r12, r9, r8, rbp, rdi, rsi, rbx, r11, r10, rdx, rcx, rax;
    uint64_t vector, error; /* of a fault */
    uint64_t rip, cs, rflags, rsp, ss;
};

#define UPCALL_FPU_BYTES 896

/* What an upcall interrupted. It names no ring, key or space, so it is good in any placement. */
struct upcall_frame {
    uint8_t fpu[UPCALL_FPU_BYTES]; /* as XSAVE lays it out, and then FS */
    struct upcall_registers registers;
    uintptr_t address; /* of a page fault */
    uint32_t was_held;
    uint16_t is_fault;
    uint16_t ran_twins;
};
