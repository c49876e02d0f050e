/*
 * memcpy and memmove, as one routine of ordinary SSE2 moves. Up to 128 bytes, everything is loaded
 * before anything is stored, so overlap does not matter. A forward copy of up to a packet's size
 * jumps into a straight run of moves. Other copies save both ends in registers, move aligned blocks
 * of 128 bytes away from the overlap, and store the ends last.
 */

#define RUN_MOVES 96
#define RUN_MOVE_BYTES 14 /* of code: a load and a store, each with a 32-bit displacement */

/* Eight registers from `offset(base)`, and back. */
.macro load8 offset, base
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups \offset + 16 * \n\base, %xmm\n
    .endr
.endm

.macro store8 offset, base
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups %xmm\n, \offset + 16 * \n\base
    .endr
.endm

    .text

/* rdi: destination; rsi: source; rdx: size */
    .globl memcpy, memmove
    .type memcpy, @function
    .type memmove, @function
    .p2align 4
memcpy:
memmove:
    mov %rdi, %rax
    cmp $16, %rdx
    jb .Lunder_16
    cmp $128, %rdx
    ja .Llong
    movups (%rsi), %xmm0
    movups -16(%rsi,%rdx), %xmm1
    cmp $32, %rdx
    jbe 2f
    movups 16(%rsi), %xmm2
    movups -32(%rsi,%rdx), %xmm3
    cmp $64, %rdx
    jbe 1f
    movups 32(%rsi), %xmm4
    movups 48(%rsi), %xmm5
    movups -48(%rsi,%rdx), %xmm6
    movups -64(%rsi,%rdx), %xmm7
    movups %xmm4, 32(%rdi)
    movups %xmm5, 48(%rdi)
    movups %xmm6, -48(%rdi,%rdx)
    movups %xmm7, -64(%rdi,%rdx)
1:  movups %xmm2, 16(%rdi)
    movups %xmm3, -32(%rdi,%rdx)
2:  movups %xmm0, (%rdi)
    movups %xmm1, -16(%rdi,%rdx)
    ret

.Lunder_16:
    cmp $8, %edx
    jb 1f
    mov (%rsi), %rcx
    mov -8(%rsi,%rdx), %rsi
    mov %rcx, (%rdi)
    mov %rsi, -8(%rdi,%rdx)
    ret
1:  cmp $4, %edx
    jb 2f
    mov (%rsi), %ecx
    mov -4(%rsi,%rdx), %esi
    mov %ecx, (%rdi)
    mov %esi, -4(%rdi,%rdx)
    ret
2:  cmp $1, %edx
    jb 4f
    movzbl (%rsi), %ecx
    je 3f
    movzwl -2(%rsi,%rdx), %esi
    mov %si, -2(%rdi,%rdx)
3:  mov %cl, (%rdi)
4:  ret

.Llong:
    mov %rdi, %rcx
    sub %rsi, %rcx
    cmp %rdx, %rcx
    jb .Lbackward                   /* the destination starts inside the source */
    cmp $16 * RUN_MOVES, %rdx
    ja .Lforward

    movups (%rsi), %xmm1            /* covers what is left over at the start */
    add %rdx, %rsi
    add %rdx, %rdi
    shr $4, %edx
    imul $-RUN_MOVE_BYTES, %rdx, %rdx
    lea .Lrun_end(%rip), %rcx
    add %rdx, %rcx
    jmp *%rcx
    .set .Lback, 16 * RUN_MOVES
    .rept RUN_MOVES
    {disp32} movups -.Lback(%rsi), %xmm0
    {disp32} movups %xmm0, -.Lback(%rdi)
    .set .Lback, .Lback - 16
    .endr
.Lrun_end:
    movups %xmm1, (%rax)
    ret

.Lforward:
    sub %rdi, %rsi                  /* from here on, the source is at rsi plus the destination */
    lea (%rdi,%rdx), %r8            /* the destination's end */
    .irp n, 8, 9, 10, 11, 12, 13, 14, 15
    movups 16 * \n - 256(%r8,%rsi), %xmm\n
    .endr
    mov (%rdi,%rsi), %rcx
    mov 8(%rdi,%rsi), %rdx
    add $15, %rdi
    and $-16, %rdi
    add $-128, %r8
    cmp %r8, %rdi
    jae 2f
1:  load8 0, "(%rdi,%rsi)"
    store8 0, "(%rdi)"
    sub $-128, %rdi
    cmp %r8, %rdi
    jb 1b
2:  .irp n, 8, 9, 10, 11, 12, 13, 14, 15
    movups %xmm\n, 16 * \n - 128(%r8)
    .endr
    mov %rcx, (%rax)
    mov %rdx, 8(%rax)
    ret

.Lbackward:
    sub %rdi, %rsi
    lea (%rdi,%rdx), %r8
    .irp n, 8, 9, 10, 11, 12, 13, 14, 15
    movups 16 * \n - 128(%rdi,%rsi), %xmm\n
    .endr
    mov -16(%r8,%rsi), %rcx
    mov -8(%r8,%rsi), %rdx
    mov %r8, %r9
    and $-16, %r9
    sub $-128, %rdi
    cmp %rdi, %r9
    jbe 2f
1:  add $-128, %r9
    load8 0, "(%r9,%rsi)"
    store8 0, "(%r9)"
    cmp %rdi, %r9
    ja 1b
2:  .irp n, 8, 9, 10, 11, 12, 13, 14, 15
    movups %xmm\n, 16 * \n - 128(%rax)
    .endr
    mov %rcx, -16(%r8)
    mov %rdx, -8(%r8)
    ret
    .size memcpy, . - memcpy
    .size memmove, . - memmove

    .section .note.GNU-stack, "", @progbits
