/*
 * Between ring 3 and the kernel, which means changing the root table.
 *
 * A domain that could run a CR3 write would own the machine. So the three pages in .switch are
 * executable only at the addresses of arch/layout.h, and never while a domain runs:
 *
 *   in_page       is in user root tables alone. Its last instruction is the CR3 write.
 *   landing_page  follows it in kernel root tables, and holds nothing worth jumping to.
 *   out_page      is in a kernel root table from just before it is used until just after.
 */
#include <arch/entry.inc>

#define IN_ENTRY_PAGE(member) (in_page - BLOCK_IN + BLOCK_ENTRY + member)

/* Exceptions for which the CPU pushes an error code. */
#define HAS_ERROR_CODE 0x60227d00

/*
 * Notes the PKRU and the space of the code that was left, in the entry page at `page`. Then it opens
 * every key, because the kernel needs key 0. ecx is 0.
 */
.macro NOTE_KEYS_AND_SPACE page, base
    READ_PKRU
    mov %rax, \page + ENTRY_PKRU(\base)
    test %eax, %eax
    jz 1f
    CLEAR eax, edx
    WRITE_PKRU
    test %eax, %eax
    jnz refuse_in
1:  cmpb $0, \page + ENTRY_IS_IN_VIEW(\base)
    je 2f
    movabs ROOT_SPACE_WORD, %rax
    mov %rax, \page + ENTRY_SPACE(\base)
2:
.endm

    .section .switch, "ax"
    .balign 4096
    .globl in_page
in_page:
    /* The vectors. The CPU has pushed a frame at the end of its entry page. */
    .set vector, 0
    .rept VECTOR_COUNT
    .if vector >= 32 || !((HAS_ERROR_CODE >> (vector & 31)) & 1)
    push $0
    .endif
    push $vector
    jmp trap
    .balign VECTOR_STUB_BYTES, 0xcc
    .set vector, vector + 1
    .endr

trap:
    .irp register, rax, rcx, rdx, r10, r11
    push %\register
    .endr
    PUSH_UNSPILLED
    xor %ecx, %ecx
    NOTE_KEYS_AND_SPACE -ENTRY_FRAME, %rsp
    mov ENTRY_KERNEL_ROOT - ENTRY_FRAME(%rsp), %rax
    mov $ring3_trap, %rdx
    jmp switch_in

open_for_syscall:
    NOTE_KEYS_AND_SPACE in_page-BLOCK_IN+BLOCK_ENTRY, %rip
    mov $ring3_careful_syscall, %rdx
    jmp opened
refuse_in:
    ud2

/* After SYSCALL, in this CPU's block: rcx is the return address, and rsp still the caller's. */
in_page_gap:
    .skip 4096 - (in_page_gap - in_page) - (in_page_end - in_syscall), 0xcc
    .globl in_syscall
in_syscall:
    mov %rcx, IN_ENTRY_PAGE(ENTRY_RIP)(%rip)
    xor %ecx, %ecx
    READ_PKRU
    or IN_ENTRY_PAGE(ENTRY_IS_IN_VIEW)(%rip), %eax
    {disp32} jnz open_for_syscall
    mov $ring3_syscall, %rdx
opened:
    mov IN_ENTRY_PAGE(ENTRY_KERNEL_ROOT)(%rip), %rax
switch_in:
    LISTED mov %rax, %cr3
in_page_end:

    .globl landing_page
landing_page:
    jmp *%rdx
    .balign 4096, 0xcc

/* rax is the root table, and r10 the entry that maps this page. */
    .globl out_page
out_page:
out_call:
    LISTED mov %rax, %cr3
    movq $0, (%r10)
by_sysret:
    mov %rdi, %rax
    mov $RFLAGS_IF | RFLAGS_ONE, %r11d
    CLEAR edx, r10d
    sysretq

/* In these two, r11 is the PKRU for ring 3. */
.macro LOAD_KEYS
    mov %r11d, %eax
    CLEAR ecx, edx
    WRITE_PKRU
    cmp %r11d, %eax
    jne refuse_out
.endm

out_keyed_call:
    LISTED mov %rax, %cr3
    movq $0, (%r10)
    mov %rcx, %r10
    LOAD_KEYS
    mov %r10, %rcx
    jmp by_sysret

out_frame:
    LISTED mov %rax, %cr3
    movq $0, (%r10)
    test %r11d, %r11d
    jz 1f
    LOAD_KEYS
1:  POP_UNSPILLED
    .irp register, r11, r10, rdx, rcx, rax
    pop %\register
    .endr
    add $16, %rsp
    iretq

out_view:
    LISTED vmfunc
    ret

out_flush:
    LISTED mov %rax, %cr3
    mov $flushed, %rax
    jmp *%rax
refuse_out:
    ud2
    .balign 4096, 0xcc

    .text

/* The first access to memory in each of these is to key 0, and stops a domain that jumps here. */
.macro SYSCALL_TO function
    mov %rsp, %rdx
    mov $FIXED_STACK_TOP, %rsp
    mov %r10, %rcx
    call \function
.endm

ring3_syscall:
    SYSCALL_TO syscall_from_ring3

ring3_careful_syscall:
    SYSCALL_TO syscall_from_ring3_carefully

ring3_trap:
    mov $FIXED_STACK_TOP, %rsp
    push $RFLAGS_ONE
    popfq
    call trap_from_ring3

    .globl mapped_out_page
    .set mapped_out_page, FIXED_OUT

.macro MAP_OUT_PAGE
    mov FIXED_CPU + CPU_OUT_ENTRY, %rdx
    mov %rdx, FIXED_OUT_TABLE
.endm

.macro LEAVE_BY routine
    MAP_OUT_PAGE
    mov FIXED_CPU + CPU_OUT_ENTRY_ALIAS, %r10
    jmp mapped_out_page + (\routine - out_page)
.endm

    .globl exit_call_to_ring3
exit_call_to_ring3:
    CLEAR ebx, ebp, r12d, r13d, r14d, r15d
    LEAVE_BY out_call

    .globl exit_call_to_keyed_ring3
exit_call_to_keyed_ring3:
    CLEAR ebx, ebp, r12d, r13d, r14d, r15d
    mov FIXED_ENTRY + ENTRY_PKRU, %r11d
    LEAVE_BY out_keyed_call

    .globl change_view_to
change_view_to:
    xor %eax, %eax
    LEAVE_BY out_view

    .globl exit_frame_to_ring3
exit_frame_to_ring3:
    mov %rdi, %rax
    mov FIXED_CPU + CPU_BLOCK, %rsp
    add $BLOCK_ENTRY + ENTRY_FRAME, %rsp
    mov FIXED_ENTRY + ENTRY_PKRU, %r11d
    LEAVE_BY out_frame

    .globl tlb_flush
tlb_flush:
    MAP_OUT_PAGE
    mov FIXED_ENTRY + ENTRY_KERNEL_ROOT, %rax
    btr $63, %rax /* CR3_KEEP_TLB */
    jmp mapped_out_page + (out_flush - out_page)
flushed:
    movq $0, FIXED_OUT_TABLE
    .globl tlb_forget_out_page
tlb_forget_out_page:
    LISTED invlpg FIXED_OUT
    mov FIXED_CPU + CPU_MODE, %eax /* a domain that came for the INVLPG dies here */
    ret

/* The first switch to a kernel root table, which cannot use the pages above. Unmapped after boot. */
    .section .init_text, "ax"
    .globl boot_load_root
boot_load_root:
    LISTED mov %rdi, %cr3
    ret
