/*
 * A gate with only what the UnderBridge paper's has: a token checked after each WRPKRU, and a
 * change of stack. It is here for comparison. It proves nothing about its caller, clears no
 * register and trusts the handler with the caller's, so its tokens need not even be secret.
 *
 * long paper_gate(uint32_t server_pkru, uint32_t client_pkru, void *stack, long (*handler)(void));
 */
#define TOKEN_IN 0x1122334455667788
#define TOKEN_OUT 0x2233445566778899

.macro SWITCH token, pkru
    movabs $\token, %r11
    mov \pkru, %eax
    xor %ecx, %ecx
    xor %edx, %edx
    wrpkru
    movabs $\token, %rax
    xor %rax, %r11
    jnz 1f
.endm

    .text
    .balign 64
    .globl paper_gate
paper_gate:
    push %rbx
    push %rbp
    mov %rsp, %rbp
    mov %esi, %ebx
    mov %rdx, %r8
    mov %rcx, %r9
    SWITCH TOKEN_IN, %edi
    mov %r8, %rsp
    call *%r9
    mov %rax, %rdi
    SWITCH TOKEN_OUT, %ebx
    mov %rbp, %rsp
    mov %rdi, %rax
    pop %rbp
    pop %rbx
    ret
1:  ud2

    .section .note.GNU-stack, "", @progbits
