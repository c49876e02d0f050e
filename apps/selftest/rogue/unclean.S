/* A program that runs one instruction that the scanner forbids: the one that INSTRUCTION names. */
    .text
    .globl main
main:
    xor %eax, %eax
    xor %ecx, %ecx
    xor %edx, %edx
    .ifc INSTRUCTION, wrpkru
    cli /* the kernel kills whoever it interrupts with a PKRU that is no domain's */
    rdpkru
    mov %eax, %esi
    xor %eax, %eax
    wrpkru
    mov main(%rip), %al /* code is under key 0 */
    mov %esi, %eax
    wrpkru
    sti
    .endif
    .ifc INSTRUCTION, cr3
    mov %cr3, %rax
    mov %rax, %cr3
    .endif
    .ifc INSTRUCTION, seam
    mov %cr3, %rax
    jmp 1f
    .balign 4096, 0xcc
    .skip 4095, 0xcc
1:  mov %rax, %cr3
    .endif
    .ifc INSTRUCTION, invlpg
    invlpg (%rsp)
    .endif
    .ifc INSTRUCTION, invpcid
    push %rax
    push %rax
    invpcid (%rsp), %rax
    add $16, %rsp
    .endif
    .ifc INSTRUCTION, invlpgb
    invlpgb
    .endif
    .ifc INSTRUCTION, vmfunc
    vmfunc
    .endif
    .ifc INSTRUCTION, ring3wrpkru
    rdpkru
    mov %eax, %esi
    xor %eax, %eax
    wrpkru
    mov main(%rip), %al
    mov %esi, %eax
    wrpkru
    .endif
    .ifc INSTRUCTION, wrgsbase
    wrgsbase %rax
    .endif
    .ifc INSTRUCTION, views
1:  vmfunc /* if this changed its space, the next instruction would not be there */
    inc %ecx
    cmp $512, %ecx
    jne 1b
    .endif
    .ifc INSTRUCTION, xsetbv
    xgetbv
    xsetbv
    .endif
    xor %eax, %eax
    ret

    .section .note.GNU-stack, "", @progbits
