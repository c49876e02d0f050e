/*
 * The boot check's experiments, which expect a trap that would otherwise panic the kernel. Each
 * leaves its stack pointer in r8 for probe_trap. Unmapped before any domain runs.
 */
#include <arch/entry.inc>

    .section .init_text, "ax"

    .globl enable_avx
enable_avx:
    mov $XCR0_X87_SSE_AVX, %eax
    CLEAR ecx, edx
    LISTED xsetbv
    ret

    .globl probe_view
probe_view:
    mov %edi, %ecx
    xor %eax, %eax
    LISTED vmfunc
    ret

/* Reads at rdi under the PKRU in esi. */
    .globl probe_read
probe_read:
    mov %rsp, %r8
    mov %esi, %eax
    CLEAR ecx, edx
    WRITE_PKRU
    mov (%rdi), %al
    jmp no_trap

/* Each runs one opcode that 64-bit mode does not have. */
.macro PROBE_OPCODE name, bytes:vararg
    .globl \name
\name:
    mov %rsp, %r8
    xor %eax, %eax /* or INTO might find an overflow */
    .byte \bytes
    jmp no_trap
.endm
    PROBE_OPCODE probe_into, 0xce
    PROBE_OPCODE probe_aam, 0xd4, 10
    PROBE_OPCODE probe_salc, 0xd6

/* Passes for a domain with interrupts off, for rdi rounds of rsi ticks. */
    .globl probe_spin
probe_spin:
    mov %rsp, %r8
    xor %r9d, %r9d
    movl $MODE_DOMAIN, FIXED_CPU + CPU_MODE
1:  mov $1000, %ecx /* emulators are slow to read the clock */
2:  .rept 16
    nop
    .endr
    loop 2b
    rdtsc
    shl $32, %rdx
    or %rdx, %rax
    cmp %r9, %rax
    jb 1b
    lea (%rax, %rsi), %r9
    dec %rdi
    jnz 1b
no_trap:
    mov $-1, %rsi
    jmp 3f

    .globl probe_trap
probe_trap:
    mov (%rsp), %rsi
3:  CLEAR eax, ecx, edx
    WRITE_PKRU
    movl $MODE_KERNEL, FIXED_CPU + CPU_MODE
    mov %r8, %rsp
    mov %rsi, %rax
    ret
