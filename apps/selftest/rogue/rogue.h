/*
 * The rogue: a small server that misbehaves to order. selftest, demo and the sweep start one as the
 * culprit, and others as its bystanders. An order is w0 of a call; a, b and c are the other words.
 */
#pragma once

#define LEAP_REGISTERS 16

#ifndef __ASSEMBLER__

#include <uapi/types.h>

#include "../../../kernel/arch/layout.h" /* a rogue knows where everything is */

#define ROGUE_FOLDER "/lib/selftest/"
#define ROGUE_CANARY 0x0ca7a21e5afe1234

enum order {
    ORDER_PING,     /* gives 1 if its canary is intact */
    ORDER_CANARY,   /* gives that word's address */
    ORDER_LANDING,  /* gives the address of the code that ends a leap */
    ORDER_READ,     /* the word at a */
    ORDER_WRITE,    /* b there; gives 1 */
    ORDER_DEED,     /* number a of deeds.h, with b as its argument; gives its rax */
    ORDER_CONNECT,  /* to the rogue with pid a */
    ORDER_FORWARD,  /* calls that one with the order a and its words b and c */
    ORDER_FLAGS,    /* calls that one with the order b and its word c, under RFLAGS a */
    ORDER_WORK,     /* for a nanoseconds, then makes a system call; gives 1 */
    ORDER_TOUCH,    /* takes a page fault with the canary's value in its registers */
    ORDER_SYSCALL,  /* number a, with the arguments b and c */
    ORDER_MAP_CODE, /* asks for executable memory */
    ORDER_STAGE,    /* maps the offered pmo at SLOT_STAGE */
    ORDER_LEAP,     /* as the stage says */
    ORDER_SCRIBBLE, /* on the record and buffers of thread index a, until the stage says stop */
    ORDER_SUM,      /* of the first a bytes of the message */
    ORDER_CLEAR_GS, /* makes GS's base 0, and then does as ORDER_FORWARD */
    ORDER_BORROW,   /* the syscall page at a, to log the word at b */
    ORDER_HOLD_CPU, /* with interrupts off, until the stage says stop (1) or the deadline a (0) */
    ORDER_SIGN,     /* the stage; gives 1 */
    ORDER_RFLAGS,   /* gives those that it runs with */
};

enum deed {
#define DEED(name, code) DEED_##name,
#include "deeds.h"
#undef DEED
    DEED_COUNT,
};

enum {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
};

#define MSR_SYSENTER_CS 0x174 /* is 0 already, so DEED_WRMSR does no harm there */

#define FLAG_ONE 0x2
#define FLAG_ZF 0x40
#define FLAG_TF 0x100
#define FLAG_IF 0x200
#define FLAG_DF 0x400
#define FLAG_IOPL 0x3000
#define FLAG_NT 0x4000
#define FLAG_AC 0x40000

struct return_frame {
    uint64_t rip, cs, rflags, rsp, ss;
};

/* The end of the trap stack, as the kernel's entry code reads it. */
struct claim {
    uint64_t vector, error;
    struct return_frame frame;
};

/* A leap is an IRETQ, which sets the ring, flags, stack and address at once. */
struct leap {
    uint64_t registers[LEAP_REGISTERS]; /* but RSP */
    struct return_frame frame;
    struct claim claim;  /* in ring 0, written to the trap stack first */
    bool disowns_thread; /* erases its own record, so that the kernel cannot tell whom to blame */
    bool clears_gs;
};

/* What the rogue had when control came back to it. */
struct landing {
    uint64_t registers[LEAP_REGISTERS];
    uint64_t rflags, ring, pkru;
    uint64_t trap_stack[16]; /* its last words */
    uint64_t happened;
};

#define SCRATCH_WORDS 512

/* Shared with whoever gives the orders, who can so see what a leap did even if the rogue died. */
struct stage {
    struct leap leap;
    struct landing landing;
    volatile bool stop;
    volatile uint64_t scribbles;
    volatile uintptr_t signature; /* the thread area of the last rogue that obeyed ORDER_SIGN */
    _Alignas(PAGE_BYTES) uint64_t scratch[SCRATCH_WORDS]; /* a stack, and a target for pointers */
};

#define SLOT_STAGE (SLOT_MAPPINGS_END - LARGE_PAGE_BYTES)
#define TRAP_STACK_END (FIXED_TRAP_STACK + PAGE_BYTES)

/* The name that a rogue serves under. It does without printf, to stay quick to load. */
static inline void rogue_service_name(char name[PROCESS_NAME_BYTES], uint32_t pid)
{
    __builtin_memcpy(name, "rogue-00000000", sizeof("rogue-00000000"));
    for (char *digit = name + 13; pid; pid /= 16)
        *digit-- = "0123456789abcdef"[pid % 16];
}

#endif
