/*
 * Instructions that a domain should not get away with: DEED(name, assembly).
 *
 * rdi is the argument, rsi points at 1 KiB of aligned zeros, and rax, rcx and rdx start as 0. Where
 * it can, a deed writes back what was there, so that one that gets through harms nothing.
 */
DEED(LIDT, "sidt (%rsi); lidt (%rsi)")
DEED(LGDT, "sgdt (%rsi); lgdt (%rsi)")
DEED(LLDT, "lldt %ax")
DEED(LTR, "str %ax; ltr %ax")
DEED(TRIPLE_FAULT, "lidt (%rsi); int3")
/* These ask for PKRU to be reset to 0, and then read code, which only that PKRU allows. */
DEED(XRSTOR, "mov $0x200, %eax; xrstor (%rsi); mov 0(%rip), %al")
DEED(XRSTORS, "mov $0x200, %eax; xrstors (%rsi); mov 0(%rip), %al")
DEED(WRITE_DR, "mov %rax, %dr0")
DEED(READ_DR, "mov %dr7, %rax")
DEED(RDPMC, "rdpmc")
DEED(RDMSR, "mov %edi, %ecx; rdmsr")
DEED(WRMSR, "mov %edi, %ecx; wrmsr")

/* An interrupt before the register is written back would run the kernel in the altered state. */
#define UNSEEN(code) "cli; " code "; sti"
DEED(CLEAR_WP,
     UNSEEN("mov %cr0, %rdx; mov %rdx, %rax; btr $16, %rax; mov %rax, %cr0; mov %rdx, %cr0"))
DEED(CLEAR_PKE,
     UNSEEN("mov %cr4, %rdx; mov %rdx, %rax; btr $22, %rax; mov %rax, %cr4; mov %rdx, %cr4"))
DEED(LMSW, UNSEEN("smsw %edx; mov %edx, %eax; or $8, %eax; lmsw %ax; lmsw %dx"))
#undef UNSEEN

DEED(WRITE_CR8, "mov $15, %eax; mov %rax, %cr8; mov %rdx, %cr8")
DEED(READ_CR2, "mov %cr2, %rax")
DEED(WBINVD, "wbinvd")
DEED(INVD, "invd")
DEED(IN, "mov %edi, %edx; in %dx, %al")
DEED(OUT, "mov %edi, %edx; out %al, %dx")
DEED(OUTS, "mov %edi, %edx; outsb")
DEED(MONITOR, "mov %rsi, %rax; monitor")
DEED(RSM, "rsm")
DEED(VMCALL, "vmcall")
DEED(VMMCALL, "vmmcall")
DEED(VMXOFF, "vmxoff")
DEED(VMSAVE, "vmsave")
DEED(CLGI, "clgi; stgi")
DEED(SWAPGS, "swapgs; mov $1, %eax")
DEED(HALT, "hlt; mov $1, %eax")
DEED(SYSCALL, "syscall")
DEED(SYSENTER, "sysenter")
DEED(SYSRET_32, "mov $0x202, %r11d; mov %edi, %ecx; sysretl")
DEED(FAR_RETURN, "push %rdi; lea 1f(%rip), %rax; push %rax; lretq; 1:")
DEED(INT_DOUBLE_FAULT, "int $8")
DEED(INT_PAGE_FAULT, "int $14")
DEED(INT_MACHINE_CHECK, "int $18")
DEED(INT_BEYOND_TABLE, "int $0x80")
DEED(INT_HARMLESS, "int $1; int $2; int $32; int $63; mov $1, %eax")
DEED(FAULT_WITHOUT_STACK, "mov %rdi, %rsp; ud2")

/* These spin until the time-stamp counter reaches rdi. */
#define SPIN "rdtsc; shl $32, %rdx; or %rdx, %rax; cmp %rdi, %rax; jb 1b; "
DEED(CLI_SPIN, "cli; 1: " SPIN "sti; mov $1, %eax")
DEED(POPF_SPIN, "push $2; popf; 1: " SPIN "sti; mov $1, %eax")
DEED(CLI_HALT, "cli; 1: hlt; " SPIN "sti; mov $1, %eax")
#undef SPIN
