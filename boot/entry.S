/*
 * From GRUB to C. On entry, by BIOS or UEFI alike: 32-bit protected mode, paging and interrupts
 * off, eax the multiboot2 magic and ebx the boot information. No kernel root table maps this code.
 */
#include "long_mode.inc"

#define MULTIBOOT2_MAGIC 0xe85250d6
#define TAG_ALIGN_MODULES 6
#define PRESENT_WRITABLE 0x03
#define LARGE 0x80

    .section .multiboot, "a"
    .balign 8
header:
    .long MULTIBOOT2_MAGIC, 0, header_end - header, -(MULTIBOOT2_MAGIC + (header_end - header))
    .long TAG_ALIGN_MODULES, 8
    .long 0, 8
header_end:

    .section .boot, "ax"
    .code32
    .globl boot_entry
boot_entry:
    cld
    /* The first 4 GiB, in large pages: in place, at the direct map, and under the kernel's image. */
    mov $PHYSICAL(directories), %edi
    mov $PRESENT_WRITABLE | LARGE, %eax
1:  mov %eax, (%edi)
    add $8, %edi
    add $0x200000, %eax
    jnc 1b
    .irp n, 0, 1, 2, 3
    movl $PHYSICAL(directories) + \n * 4096 + PRESENT_WRITABLE, PHYSICAL(low_table) + \n * 8
    .endr
    movl $PHYSICAL(directories) + PRESENT_WRITABLE, PHYSICAL(top_table) + 510 * 8
    movl $PHYSICAL(low_table) + PRESENT_WRITABLE, PHYSICAL(boot_root)
    movl $PHYSICAL(low_table) + PRESENT_WRITABLE, PHYSICAL(boot_root) + 256 * 8
    movl $PHYSICAL(top_table) + PRESENT_WRITABLE, PHYSICAL(boot_root) + 511 * 8

    START_PAGING
    lgdt gdt_register
    ljmp $SELECTOR_KERNEL_CODE, $long_mode

    .code64
long_mode:
    LOAD_SEGMENTS
    mov $stack_top, %rsp
    push $RFLAGS_ONE
    popfq
    mov %ebx, %edi
    xor %ebp, %ebp
    mov $kernel_main, %rax
    call *%rax

gdt_register:
    .short SELECTOR_FIRST_TSS - 1
    .long PHYSICAL(gdt)

    .bss
    .balign 4096
    .globl boot_root
boot_root:
    .skip 4096
low_table:
    .skip 4096
top_table:
    .skip 4096
directories:
    .skip 4 * 4096
stack:
    .skip 4 * 4096
stack_top:
