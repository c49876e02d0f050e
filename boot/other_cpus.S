/* How the other CPUs get to C, one at a time, by way of the boot CPU's first page tables. */
#include "long_mode.inc"

/* Copied to the start of a page below 1 MiB. On entry: real mode, with CS naming that page. */
    .section .init_text, "ax"
    .code16
    .globl trampoline, trampoline_end
trampoline:
    cli
    lgdtl %cs:gdt_register - trampoline
    START_PAGING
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
    LOAD_SEGMENTS
    mov starting_root, %rax
listed_other_root:
    mov %rax, %cr3
    mov $FIXED_STACK_TOP, %rsp
    xor %ebp, %ebp
    call smp_await_errands
