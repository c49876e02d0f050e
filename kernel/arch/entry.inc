/* Macros for the entry and exit code. */
#include <arch/layout.h>
#include <arch/x86.h>
#include <offsets.h>

/* The build refuses a forbidden instruction that is not at a symbol named listed_*. */
.macro LISTED instruction:vararg
listed_\@:
    \instruction
.endm

/* Notes an address in a table that cpu_patch_entry_code() works through. */
.macro SITE table, address
    .pushsection .sites.\table, "a"
    .balign 8
    .quad \address
    .popsection
.endm

.macro READ_PKRU
.Lsite\@:
    SITE rdpkru, .Lsite\@
    rdpkru
.endm

.macro WRITE_PKRU
.Lsite\@:
    SITE wrpkru, .Lsite\@
    LISTED wrpkru
.endm

.macro LOAD_TOKEN table, register
    movabs $0x7fffffffffffffff, \register
.Lsite\@:
    SITE \table, .Lsite\@-8
.endm

/* The first ten members of struct trap_frame. */
.macro PUSH_UNSPILLED
    .irp register, rbx, rsi, rdi, rbp, r8, r9, r12, r13, r14, r15
    push %\register
    .endr
.endm

.macro POP_UNSPILLED
    .irp register, r15, r14, r13, r12, r9, r8, rbp, rdi, rsi, rbx
    pop %\register
    .endr
.endm

.macro CLEAR registers:vararg
    .irp register, \registers
    xor %\register, %\register
    .endr
.endm

    .section .note.GNU-stack, "", @progbits
