/*
 * memcpy and memmove, of ordinary SSE2 moves. They use only xmm0 and xmm1, since a gate wipes every
 * register that its program can write. A copy of up to a packet's size jumps into a straight run of
 * moves, and a longer one first goes round a loop until that much is left.
 */

#define RUN_MOVES 96
#define RUN_MOVE_BYTES 14 /* of code: a load and a store, each with a 32-bit displacement */
#define LOOP_MOVES 32

/* rdx: how many of the run's last moves to make */
.macro jump_into_run end
    imul $-RUN_MOVE_BYTES, %rdx, %rdx
    lea \end(%rip), %rcx
    add %rdx, %rcx
    jmp *%rcx
.endm

/* `count` moves of 16 bytes, from `first` past rsi and rdi, each `step` after the one before. */
.macro moves count, first, step
    .set .Lat, \first
    .rept \count
    {disp32} movups .Lat(%rsi), %xmm0
    {disp32} movups %xmm0, .Lat(%rdi)
    .set .Lat, .Lat + \step
    .endr
.endm

/* The 16 bytes that lie `inset` from each end. */
.macro move_pair inset
    movups \inset(%rsi), %xmm0
    movups -16 - \inset(%rsi,%rdx), %xmm1
    movups %xmm0, \inset(%rdi)
    movups %xmm1, -16 - \inset(%rdi,%rdx)
.endm

    .text

/* rdi: destination; rsi: source; rdx: size */
    .globl memcpy
    .type memcpy, @function
    .p2align 4
memcpy:
    mov %rdi, %rax
    cmp $16, %rdx
    jb .Lunder_16
    cmp $128, %rdx
    ja .Lforward
    move_pair 0
    cmp $32, %edx
    jbe 1f
    move_pair 16
    cmp $64, %edx
    jbe 1f
    move_pair 32
    move_pair 48
1:  ret

/* This loads everything before it stores anything, so it serves memmove too. */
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

/* The moves count back from the end, and go upwards, so the destination may overlap from below. */
.Lforward:
    movups (%rsi), %xmm1            /* covers what is left over at the start */
    cmp $16 * RUN_MOVES, %rdx
    ja 2f
1:  add %rdx, %rsi
    add %rdx, %rdi
    shr $4, %edx
    jump_into_run .Lforward_end
    moves RUN_MOVES, -16*RUN_MOVES, 16
.Lforward_end:
    movups %xmm1, (%rax)
    ret
2:  mov %edx, %ecx
    and $15, %ecx
    add %rcx, %rsi
    add %rcx, %rdi
    sub %rcx, %rdx
3:  moves LOOP_MOVES, 0, 16
    add $16 * LOOP_MOVES, %rsi
    add $16 * LOOP_MOVES, %rdi
    sub $16 * LOOP_MOVES, %rdx
    cmp $16 * RUN_MOVES, %rdx
    ja 3b
    jmp 1b
    .size memcpy, . - memcpy

    .section .text.memmove, "ax", @progbits

/* Up to 64 bytes, everything is loaded before anything is stored, so overlap does not matter. */
    .globl memmove
    .type memmove, @function
    .p2align 4
memmove:
    mov %rdi, %rax
    cmp $16, %rdx
    jb .Lunder_16
    cmp $64, %rdx
    ja 3f
    movups (%rsi), %xmm0
    movups -16(%rsi,%rdx), %xmm1
    cmp $32, %edx
    jbe 2f
    mov 16(%rsi), %rcx
    mov 24(%rsi), %r8
    mov -32(%rsi,%rdx), %r9
    mov -24(%rsi,%rdx), %rsi
    mov %rcx, 16(%rdi)
    mov %r8, 24(%rdi)
    mov %r9, -32(%rdi,%rdx)
    mov %rsi, -24(%rdi,%rdx)
2:  movups %xmm0, (%rdi)
    movups %xmm1, -16(%rdi,%rdx)
    ret
3:  mov %rdi, %rcx
    sub %rsi, %rcx
    cmp %rdx, %rcx
    jae .Lforward

    /* The destination starts inside the source, so the moves go downwards. */
    movups -16(%rsi,%rdx), %xmm1    /* covers what is left over at the end */
    lea -16(%rdi,%rdx), %r8
    shr $4, %rdx
    cmp $RUN_MOVES, %rdx
    ja 5f
4:  jump_into_run .Lbackward_end
    moves RUN_MOVES, 16*(RUN_MOVES-1), -16
.Lbackward_end:
    movups %xmm1, (%r8)
    ret
5:  mov %rsi, %r9
    shl $4, %rdx
    add %rdx, %rsi
    add %rdx, %rdi
6:  moves LOOP_MOVES, -16, -16
    sub $16 * LOOP_MOVES, %rsi
    sub $16 * LOOP_MOVES, %rdi
    sub $16 * LOOP_MOVES, %rdx
    cmp $16 * RUN_MOVES, %rdx
    ja 6b
    mov %r9, %rsi
    mov %rax, %rdi
    shr $4, %edx
    jmp 4b
    .size memmove, . - memmove

    .section .note.GNU-stack, "", @progbits
