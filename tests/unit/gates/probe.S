#include "probe.h"

#define VECTORS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15

.macro NOTE_REGISTERS where
    .set at, 0
    .irp register, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
    mov %\register, \where + at(%rip)
    .set at, at + 8
    .endr
    .irp n, VECTORS
    movups %xmm\n, \where + at + 16 * \n(%rip)
    .endr
.endm

.macro PLANT_SECRET registers:vararg
    movabs $PROBE_SECRET, %rax
    .irp register, \registers
    mov %rax, %\register
    .endr
    .irp n, VECTORS
    movq %rax, %xmm\n
    punpcklqdq %xmm\n, %xmm\n
    .endr
.endm

    .text
    .globl probe_call, probe_handler, probe_jump
probe_call:
    .irp register, rbx, rbp, r12, r13, r14, r15, rdi
    push %\register
    .endr
    PLANT_SECRET rbx, rcx, rdx, rbp, r10, r11, r12, r13, r14, r15
    .irp register, edi, esi, r8d, r9d
    xor %\register, %\register
    .endr
    call *(%rsp)
    NOTE_REGISTERS seen_by_client
    .irp register, rdi, r15, r14, r13, r12, rbp, rbx
    pop %\register
    .endr
    ret

probe_handler:
    NOTE_REGISTERS seen_by_server
    PLANT_SECRET rcx, rdx, rsi, rdi, r8, r9, r10, r11
    xor %eax, %eax
    ret

probe_jump:
    mov %rsi, %rax
    mov %rdx, %r11
    mov %rcx, %r10
    xor %ecx, %ecx
    xor %edx, %edx
    jmp *%rdi

    .comm seen_by_server, 8 * PROBE_WORDS, 16
    .comm seen_by_client, 8 * PROBE_WORDS, 16

    .section .note.GNU-stack, "", @progbits
