/*
 * Between a domain and the kernel: same ring, same root table, another key.
 *
 * A domain can jump to any byte here. What it meets is either a key-0 access, which faults, or a
 * WRPKRU in the shape that gates/switch.inc explains. No honest thread takes a trap in this file,
 * because interrupts are off throughout.
 */
#include <arch/entry.inc>

#define SPILL(member) (FIXED_TRAP_STACK + TRAP_STACK_FRAME + member)

/* These tokens last as long as the machine runs, so each switch here has two. */
.macro CHECK_TOKEN number, register, refuse
    LOAD_TOKEN(\number, %rax)
    xor %rax, \register
    jnz \refuse
.endm

    .text

/*
 * On entry the CPU has pushed a frame on the trap stack, or a domain pretends so. Nothing here uses
 * the stack, so neither a jumper's stack nor the missing error code of an INT n matters.
 */
    .balign VECTOR_STUB_BYTES
    .globl kernel_root_vectors
kernel_root_vectors:
    .set vector, 0
    .rept VECTOR_COUNT
    movl $vector, SPILL(FRAME_VECTOR)
    jmp trap
    .balign VECTOR_STUB_BYTES, 0xcc
    .set vector, vector + 1
    .endr

trap:
    mov %rax, SPILL(FRAME_RAX)
    mov %rcx, SPILL(FRAME_RCX)
    mov %rdx, SPILL(FRAME_RDX)
    mov %r10, SPILL(FRAME_R10)
    mov %r11, SPILL(FRAME_R11)
    LOAD_TOKEN(PATCH_TOKEN_IN, %r11)
    LOAD_TOKEN(PATCH_TOKEN_IN+1, %rsp)
    cli
    mov FIXED_INDEX, %eax
    xor %ecx, %ecx
    READ_PKRU
    mov %eax, %r10d /* after the token, so the one thing here that cannot be forged */
    CLEAR eax, edx
    WRITE_PKRU
    test %eax, %eax
    jnz 1f
    CHECK_TOKEN PATCH_TOKEN_IN, %r11, 1f
    CHECK_TOKEN PATCH_TOKEN_IN+1, %rsp, 1f
    mov $FIXED_STACK_TOP - 256, %rsp /* with room for the rest of the frame */
    PUSH_UNSPILLED
    push $RFLAGS_ONE
    popfq
    mov %rsp, %rdi
    mov %r10d, %esi
    xor %eax, %eax
    call trap_from_ring0
1:  ud2

/*
 * From a syscall gate, past its checks: ecx is the domain's number, r10 the call's, and rsp is
 * still the domain's.
 */
    .globl domain_syscall_entry
domain_syscall_entry:
    cli /* a jumper can skip the gate's */
    movl $MODE_KERNEL, FIXED_CPU + CPU_MODE
    mov %rsp, %rdx
    mov $FIXED_STACK_TOP, %rsp
    push $RFLAGS_ONE
    popfq
    mov %ecx, FIXED_CPU + CPU_CALLER
    mov %r10, %rcx
    call syscall_from_domain

    .globl exit_call_to_domain
exit_call_to_domain:
    mov %rcx, %r10
    CLEAR ebx, ebp, r12d, r13d, r14d, r15d
    movl $MODE_DOMAIN, FIXED_CPU + CPU_MODE
    jmp *%rax

/*
 * The caller has put the frame's later members on the trap stack. They may hold a gate's token, or
 * anything else that the next domain on this CPU must not see, so each is wiped as it is loaded.
 */
.macro UNSPILL member, register
    mov SPILL(\member), \register
    movq $0, SPILL(\member)
.endm

    .globl exit_frame_to_domain
exit_frame_to_domain:
    mov %esi, FIXED_CPU + CPU_EXIT_PKRU
    mov %rdi, %rsp
    POP_UNSPILLED
    LOAD_TOKEN(PATCH_TOKEN_OUT, %r11)
    LOAD_TOKEN(PATCH_TOKEN_OUT+1, %rsp)
    mov FIXED_INDEX, %eax
    movl $MODE_DOMAIN, FIXED_CPU + CPU_MODE
    mov FIXED_CPU + CPU_EXIT_PKRU, %eax
    mov %eax, %r10d
    CLEAR ecx, edx
    WRITE_PKRU
    cmp %r10d, %eax
    jne 1f
    CHECK_TOKEN PATCH_TOKEN_OUT, %r11, 1f
    CHECK_TOKEN PATCH_TOKEN_OUT+1, %rsp, 1f
    UNSPILL FRAME_RAX, %rax
    UNSPILL FRAME_RCX, %rcx
    UNSPILL FRAME_RDX, %rdx
    UNSPILL FRAME_R10, %r10
    UNSPILL FRAME_R11, %r11
    mov $SPILL(FRAME_IRET), %rsp
    iretq
1:  ud2

    .globl cpu_idle
cpu_idle:
    movl $MODE_IDLE, FIXED_CPU + CPU_MODE
    sti
1:  hlt
    jmp 1b
