/* The parts of the rogue that C cannot say. One thread at a time leaps. */
#include "rogue.h"

#define EACH_REGISTER rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15

    .bss
    .balign 8
    .globl landed_with
landed_with: /* the registers, then RFLAGS */
    .skip 8 * (LEAP_REGISTERS + 1)
own_stack:
    .skip 8

    .text

/* void leap(const struct leap *): returns if control ever reaches `landing`. */
    .globl leap, landing
leap:
    .irp register, rbx, rbp, r12, r13, r14, r15
    push %\register
    .endr
    mov %rsp, own_stack(%rip)
    mov %rdi, %rsp
    .irp register, EACH_REGISTER
    .ifc \register, rsp
    add $8, %rsp
    .else
    pop %\register
    .endif
    .endr
    iretq

landing:
    .set offset, 0
    .irp register, EACH_REGISTER
    mov %\register, landed_with + offset(%rip)
    .set offset, offset + 8
    .endr
    mov own_stack(%rip), %rsp
    pushf
    popq landed_with + offset(%rip)
    push $0x202
    popf
    .irp register, r15, r14, r13, r12, rbp, rbx
    pop %\register
    .endr
    ret

/* long call_under(uint64_t order, uint64_t word, uintptr_t entry, uint64_t rflags) */
    .globl call_under
call_under:
    .irp register, rbx, rbp, r12, r13, r14, r15
    push %\register
    .endr
    push %rcx
    popf
    call *%rdx
    push $0x202
    popf
    mov %rdi, %rax
    .irp register, r15, r14, r13, r12, rbp, rbx
    pop %\register
    .endr
    ret

/* long syscall_by(uint64_t a, uint64_t b, uintptr_t page, uint64_t number) */
    .globl syscall_by
syscall_by:
    .irp register, rbx, rbp, r12, r13, r14, r15
    push %\register
    .endr
    mov %rcx, %r10
    call *%rdx
    .irp register, r15, r14, r13, r12, rbp, rbx
    pop %\register
    .endr
    ret

/* void touch_holding(void *page, uint64_t value): in every register that C may leave changed. */
    .globl touch_holding
touch_holding:
    .irp register, rax, rcx, rdx, r8, r9, r10, r11
    mov %rsi, %\register
    .endr
    movb $1, (%rdi)
    ret

    .section .note.GNU-stack, "", @progbits
