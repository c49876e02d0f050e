/* From a Multiboot loader, in 32-bit protected mode without paging, to main() in long mode. */
#define MULTIBOOT_MAGIC 0x1badb002
#define MULTIBOOT_HAS_ADDRESSES 0x10000
#define PRESENT_WRITABLE_USER 7
#define LARGE_PAGE 0x80
#define CR0_PG 0x80000000
#define CR4_PAE 0x20
#define MSR_EFER 0xc0000080
#define EFER_SCE_LME 0x101
#define MSR_STAR 0xc0000081
#define MSR_LSTAR 0xc0000082
#define KERNEL_CODE 0x08
#define RFLAGS_IOPL_3 0x3002

    .section .multiboot, "a"
header:
    .long MULTIBOOT_MAGIC, MULTIBOOT_HAS_ADDRESSES, -(MULTIBOOT_MAGIC + MULTIBOOT_HAS_ADDRESSES)
    .long header, header, 0, image_end, start

    .text
    .code32
start:
    mov $stack_top, %esp
    movl $tables + 0x1000 + PRESENT_WRITABLE_USER, tables
    movl $tables + 0x2000 + PRESENT_WRITABLE_USER, tables + 0x1000
    movl $LARGE_PAGE + PRESENT_WRITABLE_USER, tables + 0x2000
    mov $tables, %eax
    mov %eax, %cr3
    mov $CR4_PAE, %eax
    mov %eax, %cr4
    xor %edx, %edx
    mov $MSR_EFER, %ecx
    mov $EFER_SCE_LME, %eax
    wrmsr
    mov %cr0, %eax
    or $CR0_PG, %eax
    mov %eax, %cr0
    lgdt gdt_pointer
    lidt no_idt
    ljmp $KERNEL_CODE, $1f
    .code64
1:  mov $MSR_LSTAR, %ecx
    mov $system_call, %eax
    xor %edx, %edx
    wrmsr
    mov $MSR_STAR, %ecx
    xor %eax, %eax
    mov $(KERNEL_CODE + 8) << 16 | KERNEL_CODE, %edx
    wrmsr
    call main
    ud2 /* with no IDT, a triple fault, at which QEMU ends */

/* Returns in ring 3, with interrupts still off and ports allowed. */
    .globl drop_to_ring3
drop_to_ring3:
    pop %rcx
    mov $RFLAGS_IOPL_3, %r11d
system_call:
    sysretq

    .globl empty_function
empty_function:
    ret

    .data
    .balign 8
gdt: /* SYSCALL and SYSRET load their segments without reading it */
    .quad 0, 0x00209b0000000000
gdt_pointer:
    .short 15
    .long gdt
no_idt:
    .short 0
    .long 0

    .bss
    .balign 0x1000
tables:
    .skip 0x3000
    .skip 0x4000
stack_top:

    .section .note.GNU-stack, "", @progbits
