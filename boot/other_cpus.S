/* How the other CPUs get to C, one at a time, by way of the boot CPU's first page tables. */
#include <arch/layout.h>
#include <arch/x86.h>

#define PHYSICAL(symbol) (symbol - KERNEL_BASE)

/* Copied to the start of a page below 1 MiB. On entry: real mode, with CS naming that page. */
    .section .init_text, "ax"
    .code16
    .globl trampoline, trampoline_end
trampoline:
    cli
    lgdtl %cs:gdt_register - trampoline
    mov $CR4_PAE, %eax
    mov %eax, %cr4
    mov $PHYSICAL(boot_root), %eax
listed_other_boot_root:
    mov %eax, %cr3
    mov $MSR_EFER, %ecx
    mov $EFER_AT_BOOT, %eax
    xor %edx, %edx
    wrmsr
    mov $CR0_AT_BOOT, %eax /* protection and paging at once: there is no 32-bit segment to pass */
    mov %eax, %cr0
    ljmpl $SELECTOR_KERNEL_CODE, $PHYSICAL(in_place)
gdt_register:
    .short SELECTOR_FIRST_TSS - 1
    .long PHYSICAL(gdt)
trampoline_end:

    .code64
in_place:
    mov $in_upper_half, %rax
    jmp *%rax
in_upper_half:
    mov $SELECTOR_KERNEL_DATA, %eax
    mov %eax, %ss
    xor %eax, %eax
    .irp segment, ds, es, fs, gs
    mov %eax, %\segment
    .endr
    mov starting_root, %rax
listed_other_root:
    mov %rax, %cr3
    mov $FIXED_STACK_TOP, %rsp
    xor %ebp, %ebp
    call smp_await_errands

    .section .note.GNU-stack, "", @progbits
