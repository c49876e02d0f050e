/* What C cannot say: taking over the caller's registers, changing address space, entering a guest. */

#define REGISTERS rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
#define REGISTERS_REVERSED r15, r14, r13, r12, r11, r10, r9, r8, rbp, rdi, rsi, rdx, rcx, rbx, rax
#define REGISTERS_BYTES (15 * 8)

#define VMCS_HOST_RSP 0x6c14
#define VMCS_HOST_RIP 0x6c16

.macro FUNCTION name
    .globl \name
\name:
.endm

.macro EACH instruction, registers:vararg
    .irp register, \registers
    \instruction %\register
    .endr
.endm

/* Loads the guest's registers from the struct registers at rdi. */
.macro LOAD_GUEST
    .set offset, 0
    .irp register, REGISTERS
    .ifnc \register, rdi
    mov offset(%rdi), %\register
    .else
    .set rdi_offset, offset
    .endif
    .set offset, offset + 8
    .endr
    mov rdi_offset(%rdi), %rdi
.endm

/* The reverse, with the structure's address on top of the stack. Pops it, and keeps the flags. */
.macro STORE_GUEST
    xchg %rdi, (%rsp)
    .set offset, 0
    .irp register, REGISTERS
    mov %\register, offset(%rdi)
    .set offset, offset + 8
    .endr
    popq rdi_offset(%rdi)
.endm

    .text

FUNCTION monitor_launch
    EACH push, REGISTERS_REVERSED
    mov %rsp, %rsi
    call launch_from
    add $REGISTERS_BYTES, %rsp
    ret

/* The kernel unmaps this code before a domain runs, and the nested tables never map it. */
FUNCTION run_guest_on
    EACH push, rbx, rbp
    mov %rsp, %rbp
    mov %cr3, %rbx
    mov %rdx, %rsp
listed_monitor_root:
    mov %rsi, %cr3
    call run_guest
listed_monitor_fallback:
    mov %rbx, %cr3
    mov %rbp, %rsp
    EACH pop, rbp, rbx
    ret

/* VMRUN switches rax itself, so the structure's rax means nothing afterwards. */
FUNCTION svm_enter
    EACH push, rbx, rbp, r12, r13, r14, r15, rdi
    mov %rsi, (%rdi)
    LOAD_GUEST
    vmrun
    STORE_GUEST
    EACH pop, r15, r14, r13, r12, rbp, rbx
    ret

/*
 * Where an exit arrives is written only for the launch, since under KVM a VMWRITE to these fields
 * is itself an exit. So each CPU must always come here with the same stack pointer.
 */
FUNCTION vmx_enter
    EACH push, rbx, rbp, r12, r13, r14, r15, rdi
    test %sil, %sil
    jnz 1f
    mov $VMCS_HOST_RSP, %eax
    vmwrite %rsp, %rax
    mov $VMCS_HOST_RIP, %eax
    lea 2f(%rip), %rdx
    vmwrite %rdx, %rax
    LOAD_GUEST
    vmlaunch
    jmp 2f
1:  LOAD_GUEST
    vmresume
2:  STORE_GUEST
    seta %al /* an exit clears every flag, and a failure sets CF or ZF */
    EACH pop, r15, r14, r13, r12, rbp, rbx
    ret

FUNCTION host_nmi
    iretq

FUNCTION host_fault
    and $-16, %rsp
    call monitor_stop

    .section .note.GNU-stack, "", @progbits
