/* The moments just before and after a call, in which no compiler's code may touch the state. */
#include "peer.h"

#define EACH_REGISTER 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15

.macro unless_used bits, label
    testl $\bits, peer_uses(%rip)
    jz \label
.endm

    .section .rodata
    .globl secret, seven
secret: .quad SECRET, SECRET, SECRET, SECRET
seven: .long 7
one: .float 1
three: .float 3
honest_mxcsr: .long HONEST_MXCSR
usual_mxcsr: .long 0x1f80
spoilt_mxcsr: .long 0xe03f          /* traps everything, truncates and flushes to zero */
honest_control: .short HONEST_X87_CONTROL
spoilt_control: .short 0x0c5f       /* traps an inexact result, and truncates to 24 bits */

    .text

    .globl honest_code, honest_code_end
honest_code:
    unless_used USES_X87, 1f
    fninit
    fldcw honest_control(%rip)
    fldt secret(%rip)
    .rept 7
    fld %st(0)
    .endr
    fidivl seven(%rip)
    fxam
    emms
1:  unless_used USES_SSE_MATH, 2f
    movss one(%rip), %xmm0
    divss three(%rip), %xmm0
2:  unless_used USES_SSE_CONTROL, 3f
    ldmxcsr honest_mxcsr(%rip)
3:  .irp n, EACH_REGISTER
    unless_used (1<<\n), 4f
    movups secret(%rip), %xmm\n
    unless_used USES_AVX, 4f
    vmovups secret(%rip), %ymm\n
4:
    .endr
    unless_used USES_FS, 5f
    mov $SECRET_FS, %eax
    wrfsbase %rax
5:  ret
honest_code_end:

spoil:
    fninit
    fldcw spoilt_control(%rip)
    .rept 8
    fld1
    .endr
    fidivl seven(%rip)
    ldmxcsr spoilt_mxcsr(%rip)
    unless_used USES_FS, 1f
    mov $0x5005, %eax
    wrfsbase %rax
1:  std
    ret

leave_state:
    cmpl $ROLE_SPY, peer_role(%rip)
    jb honest_code
    ja spoil
    ret

/* Fills the seen_* variables. It changes no general register but rax. */
look:
    pushf
    popq seen_flags(%rip)
    cld
    .irp n, EACH_REGISTER
    movups %xmm\n, seen_vectors + 32 * \n(%rip)
    .endr
    stmxcsr seen_mxcsr(%rip)
    unless_used USES_AVX, 1f
    .irp n, EACH_REGISTER
    vmovups %ymm\n, seen_vectors + 32 * \n(%rip)
    .endr
1:  unless_used USES_X87, 2f
    fnsave seen_x87(%rip)
2:  unless_used USES_FS, 3f
    rdfsbase %rax
    mov %rax, seen_fs(%rip)
3:  ret

/* rdi: the connection's entry. Gives the call's result. */
    .globl exchange_call
exchange_call:
    .irp register, rbx, rbp, r12, r13, r14, r15
    push %\register
    .endr
    mov %rdi, %rbx
    mov $PEER_MEET, %edi
    sub $8, %rsp
    call leave_state
    call *%rbx
    call look
    ldmxcsr usual_mxcsr(%rip)
    add $8, %rsp
    .irp register, r15, r14, r13, r12, rbp, rbx
    pop %\register
    .endr
    mov %rdi, %rax
    ret

    .globl exchange_handle
exchange_handle:
    cmp $PEER_MEET, %rdi
    jne peer_handle
    call look
    call leave_state
    xor %eax, %eax
    ret

    .section .note.GNU-stack, "", @progbits
