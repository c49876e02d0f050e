/* Macros for the entry and exit code. */
#include <arch/layout.h>
#include <arch/x86.h>
#include <offsets.h>

/* The build refuses a forbidden instruction that is not at a symbol named listed_*. */
.macro LISTED instruction:vararg
listed_\@:
    \instruction
.endm

/* Notes, for cpu_patch_entry_code(), an instruction that ends here and what is to be done to it. */
.macro SITE patch, instruction:vararg
    \instruction
.Lsite\@:
    .pushsection .sites.patch, "a"
    .quad .Lsite\@, \patch
    .popsection
.endm

#define READ_PKRU SITE PATCH_RDPKRU, rdpkru
#define WRITE_PKRU SITE PATCH_WRPKRU, LISTED wrpkru
#define LOAD_TOKEN(number, register) SITE number, movabs $0x7fffffffffffffff, register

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
