/* setjmp and longjmp. newlib's longjmp(env, 0) makes setjmp return 0, where C requires 1. */

    .text

/* rdi: eight words */
    .globl setjmp
    .type setjmp, @function
setjmp:
    mov %rbx, 0(%rdi)
    mov %rbp, 8(%rdi)
    mov %r12, 16(%rdi)
    mov %r13, 24(%rdi)
    mov %r14, 32(%rdi)
    mov %r15, 40(%rdi)
    lea 8(%rsp), %rax
    mov %rax, 48(%rdi)
    mov (%rsp), %rax
    mov %rax, 56(%rdi)
    xor %eax, %eax
    ret
    .size setjmp, . - setjmp

/* rdi: what setjmp saved; esi: its new result */
    .globl longjmp
    .type longjmp, @function
longjmp:
    mov %esi, %eax
    cmp $1, %eax            /* carries only for 0 */
    adc $0, %eax
    mov 0(%rdi), %rbx
    mov 8(%rdi), %rbp
    mov 16(%rdi), %r12
    mov 24(%rdi), %r13
    mov 32(%rdi), %r14
    mov 40(%rdi), %r15
    mov 48(%rdi), %rsp
    jmp *56(%rdi)
    .size longjmp, . - longjmp

    .section .note.GNU-stack, "", @progbits
