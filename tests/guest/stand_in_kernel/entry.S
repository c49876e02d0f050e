/* GRUB enters here in 32-bit protected mode, without paging, with its information at ebx. */
#define MULTIBOOT2_MAGIC 0xe85250d6
#define HEADER_BYTES 24

    .text
    .balign 8
    .long MULTIBOOT2_MAGIC, 0, HEADER_BYTES, -(MULTIBOOT2_MAGIC + HEADER_BYTES)
    .long 0, 8 /* the end tag */

    .globl _start
_start:
    mov $stack + 4096, %esp
    push %ebx
    call stand_in_main

    .lcomm stack, 4096

    .section .note.GNU-stack, "", @progbits
