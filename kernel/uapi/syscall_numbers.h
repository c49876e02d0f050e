/*
 * How a process calls the kernel, in any placement: `call` the syscall page with the number in
 * r10 and arguments in rdi, rsi, r8 and r9. The result comes in both rax and rdi. No other register
 * survives but rsp, so the kernel has nothing to save for a thread that blocks.
 *
 * One more call is made only by connection entries, which the kernel writes. At a client's endpoint
 * it is a call, and at a server's a return. Assembly includes this.
 */
#pragma once

#define SYSCALL_IPC 0x8000 /* plus the endpoint */

#ifndef __ASSEMBLER__

enum syscall_number {
#define SYSCALL(name, ...) SYS_##name,
#include <uapi/syscall_table.h>
#undef SYSCALL
    SYSCALL_COUNT
};

/* For expanding the table: SYSCALL_BY_ARITY(F, pairs...) is F0(), F1(type, name) and so on. */
#define SYSCALL_ARITY_(_, a, b, c, d, e, f, g, h, n, ...) n
#define SYSCALL_ARITY(...) SYSCALL_ARITY_(_, ##__VA_ARGS__, 4, _, 3, _, 2, _, 1, _, 0)
#define SYSCALL_PASTE_(a, b) a##b
#define SYSCALL_PASTE(a, b) SYSCALL_PASTE_(a, b)
#define SYSCALL_BY_ARITY(F, ...) SYSCALL_PASTE(F, SYSCALL_ARITY(__VA_ARGS__))(__VA_ARGS__)

#define SYSCALL_PARAMETERS0() void
#define SYSCALL_PARAMETERS1(A, a) A a
#define SYSCALL_PARAMETERS2(A, a, B, b) A a, B b
#define SYSCALL_PARAMETERS3(A, a, B, b, C, c) A a, B b, C c
#define SYSCALL_PARAMETERS4(A, a, B, b, C, c, D, d) A a, B b, C c, D d

#endif
