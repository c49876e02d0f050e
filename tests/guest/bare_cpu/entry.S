/* GRUB enters here in 32-bit protected mode, without paging. */
#include "bare.h"

#define MULTIBOOT2_MAGIC 0xe85250d6
#define HEADER_BYTES 24
#define PRESENT_WRITABLE_USER 7
#define LARGE 0x80
#define NMI_TO_CPU_0 0x4400
#define MSR_APIC_COMMAND 0x830
#define MSR_EFER 0xc0000080

    .text
    .balign 8
    .long MULTIBOOT2_MAGIC, 0, HEADER_BYTES, -(MULTIBOOT2_MAGIC + HEADER_BYTES)
    .long 0, 8 /* the end tag */

    .code32
    .globl _start
_start:
    movl $pdpt + PRESENT_WRITABLE_USER, pml4
    movl $LARGE + PRESENT_WRITABLE_USER, pdpt
    mov $pml4, %eax
    mov %eax, %cr3
    mov $0x400020, %eax /* PKE and PAE */
    mov %eax, %cr4
    mov $MSR_EFER, %ecx
    mov $0x100, %eax /* LME */
    xor %edx, %edx
    wrmsr
    mov $0x80000031, %eax /* PG, NE, ET and PE */
    mov %eax, %cr0
    lgdt gdt_register
    ljmp $KERNEL_CODE, $1f
    .code64
1:  mov $KERNEL_DATA, %eax
    mov %eax, %ss
    mov $stack + 4096, %esp
    call bare_main

.macro set_pkru value
    mov \value, %eax
    xor %ecx, %ecx
    xor %edx, %edx
    wrpkru
.endm

/* The stack is on the page under trial, so an access is reached by a jump and leaves by r11. */
    .globl attempt
attempt:
    mov %rsp, saved_rsp
    mov %rsi, %r8
    mov %rdx, %r9
    mov %rcx, %r10
    mov $KERNEL_CODE, %eax
    mov $KERNEL_DATA, %ecx
    test %rdi, %rdi
    jz 1f
    mov $USER_CODE, %eax
    mov $USER_DATA, %ecx
1:  push %rcx
    push $TARGET + 2048
    pushf
    push %rax
    push $2f
    iretq
2:  set_pkru $0
    mov $3f, %r11d
3:  dec %r10
    js 4f
    jmp *%r8
4:  set_pkru %r9d
    mov $5f, %r11d
    jmp *%r8
5:  ud2

    .globl on_undefined, on_page_fault
on_undefined:
    popq undefined_at
    push $NO_FAULT
on_page_fault:
    pop %rax
    mov saved_rsp, %rsp
    ret

    .globl access_read, access_write, access_push, access_pop, access_fill, access_copy
    .globl access_fetch
access_read:
    mov TARGET + 64, %eax
    jmp *%r11
access_write:
    mov %eax, TARGET + 64
    jmp *%r11
access_push:
    push %rax
    jmp *%r11
access_pop:
    pop %rax
    jmp *%r11
access_fill:
    mov $TARGET + 64, %edi
    mov $64, %ecx
    rep stosb
    jmp *%r11
access_copy:
    mov $TARGET + 64, %esi
    mov $copied, %edi
    mov $64, %ecx
    rep movsb
    jmp *%r11
access_fetch:
    mov $TARGET, %eax
    jmp *%rax

/* Neither of these accesses the page. Each leads to the handler that is one undefined opcode. */
    .globl cause_exception, cause_nmi, broken_handler
cause_exception:
    xor %ecx, %ecx
    div %ecx
cause_nmi:
    mov $MSR_APIC_COMMAND, %ecx
    mov $NMI_TO_CPU_0, %eax
    xor %edx, %edx
    wrmsr
1:  jmp 1b
broken_handler:
    ud2

    .data
    .globl gdt
gdt:
    .quad 0, 0x00af9b000000ffff, 0x00cf93000000ffff, 0x00affb000000ffff, 0x00cff3000000ffff, 0, 0
gdt_register:
    .word . - gdt - 1
    .quad gdt

    .bss
    .balign 4096
    .globl pdpt
pml4:
    .skip 4096
pdpt:
    .skip 4096
stack:
    .skip 4096
saved_rsp:
    .skip 8
copied:
    .skip 64

    .section .note.GNU-stack, "", @progbits
