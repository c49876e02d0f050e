/* memset with ordinary SSE2 stores: newlib's bypasses the cache from 256 bytes up. */

    .text

/* rdi: destination; sil: the byte; rdx: size */
    .globl memset
    .type memset, @function
    .p2align 4
memset:
    movzbl %sil, %esi
    movabs $0x0101010101010101, %rax
    imul %rax, %rsi
    mov %rdi, %rax
    cmp $16, %rdx
    jb .Lunder_16
    movq %rsi, %xmm0
    punpcklqdq %xmm0, %xmm0
    movups %xmm0, (%rdi)
    movups %xmm0, -16(%rdi,%rdx)
    cmp $32, %rdx
    jbe 2f
    movups %xmm0, 16(%rdi)
    movups %xmm0, -32(%rdi,%rdx)
    cmp $64, %rdx
    jbe 2f
    movups %xmm0, 32(%rdi)
    movups %xmm0, 48(%rdi)
    movups %xmm0, -48(%rdi,%rdx)
    movups %xmm0, -64(%rdi,%rdx)
    cmp $128, %rdx
    jbe 2f

    /* Aligned blocks between the two ends. The last may overlap the end, but never passes it. */
    lea -128(%rdi,%rdx), %rdx
    .irp n, 0, 1, 2, 3
    movups %xmm0, 16 * \n(%rdx)
    .endr
    add $64, %rdi
    and $-16, %rdi
    cmp %rdx, %rdi
    jae 2f
1:  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movaps %xmm0, 16 * \n(%rdi)
    .endr
    sub $-128, %rdi
    cmp %rdx, %rdi
    jb 1b
2:  ret

.Lunder_16:
    cmp $8, %edx
    jb 1f
    mov %rsi, (%rdi)
    mov %rsi, -8(%rdi,%rdx)
    ret
1:  cmp $4, %edx
    jb 2f
    mov %esi, (%rdi)
    mov %esi, -4(%rdi,%rdx)
    ret
2:  cmp $1, %edx
    jb 4f
    je 3f
    mov %si, -2(%rdi,%rdx)
3:  mov %sil, (%rdi)
4:  ret
    .size memset, . - memset

    .section .note.GNU-stack, "", @progbits
