/* What C cannot say. */
    .text

/* long jump_as(uintptr_t address, uint32_t pkru) */
    .globl jump_as
jump_as:
    mov %esi, %eax
    xor %ecx, %ecx
    xor %edx, %edx
    jmp *%rdi

/* Backward strings, every exception unmasked, rounding down, and all x87 registers in use. */
    .globl make_a_mess
make_a_mess:
    push $0x2000
    ldmxcsr (%rsp)
    fnclex /* or unmasking would raise an exception that an earlier sum had flagged */
    movw $0x0440, (%rsp)
    fldcw (%rsp)
    pop %rax
    pxor %mm0, %mm0
    std
    mov $1, %eax
    ret

/* Gives 9 (8/3 rounded by each unit, and 3 for a clear DF) if none of that mess is left. */
    .globl float_sum
float_sum:
    push $8
    cvtsi2sdq (%rsp), %xmm0
    fildq (%rsp)
    movq $3, (%rsp)
    cvtsi2sdq (%rsp), %xmm1
    divsd %xmm1, %xmm0
    cvtsd2si %xmm0, %rax
    fidivl (%rsp)
    fistpq (%rsp)
    pop %rdx
    add %rdx, %rax
    pushf
    pop %rdx
    test $0x400, %edx
    jnz 1f
    add $3, %rax
1:  ret

/* long call_after(uintptr_t entry, uint64_t order, void (*first)(void)) */
    .globl call_after
call_after:
    .irp register, rbx, rbp, r12, r13, r14, r15, rdi
    push %\register
    .endr
    mov %rsi, %rdi
    call *%rdx
    call *(%rsp)
    mov %rdi, %rax
    .irp register, rdi, r15, r14, r13, r12, rbp, rbx
    pop %\register
    .endr
    ret

    .globl set_trap_flag
set_trap_flag:
    pushf
    orl $0x100, (%rsp)
    popf
    ret

    .globl reset_control_words
reset_control_words:
    push $0x1f80
    ldmxcsr (%rsp)
    pop %rax
    fninit
    ret

    .section .note.GNU-stack, "", @progbits
