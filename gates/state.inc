/*
 * The CPU's state beyond a call's words. Each side looks after itself alone: as a thread leaves, it
 * wipes what its own code can write, and as one arrives, it resets what its own code depends on.
 */

#define ANY_SSE (USES_SSE_MATH | USES_SSE_CONTROL)
#define KEPT_STATE (ANY_SSE | USES_X87 | USES_FS)

#define SCRATCH -8(%rsp)

.macro DEFAULT_SSE
    movl $SSE_CONTROL_DEFAULT, SCRATCH
    ldmxcsr SCRATCH
.endm

/*
 * Leaves nothing in the x87 unit, whatever state it was in. FNINIT costs more than both WRPKRUs
 * together, so it runs only if the status word holds something, or on a CPU where the last load
 * would not replace the data pointer and the opcode.
 */
.macro DEFAULT_X87
    fnstsw %ax
    FILL HOLE_8, FIELD_ALWAYS_FNINIT, or $1, %ax
    jz .Lquiet\@
    fninit
    xor %eax, %eax
.Lquiet\@:
    emms
    movl $X87_CONTROL_DEFAULT, SCRATCH
    fldcw SCRATCH
    .rept 7
    fldz /* An emptied register keeps its bits, and under QEMU MMX writes only 64 of the 80. */
    .endr
    filds SCRATCH
    emms
.endm

/* Wiping protects only the side that does it, so it comes before the token and can be waived. */
.macro WIPE_STATE part
PIECE \part, WIPES(USES_AVX)
    vzeroupper
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
PIECE \part, WIPES(USES_XMM(\n))
    xorps %xmm\n, %xmm\n
    .endr
PIECE \part, WIPES(ANY_SSE)
    DEFAULT_SSE
PIECE \part, WIPES(USES_X87)
    DEFAULT_X87
PIECE \part, WIPES(USES_FS)
    xor %eax, %eax
    wrfsbase %rax
.endm

.macro WIPE_REGISTERS part, registers:vararg
PIECE \part, WIPES(ALWAYS)
    .irp register, \registers
    xor %\register, %\register
    .endr
.endm

/* For a handler, with rsp at the record. */
.macro RESET_STATE part
PIECE \part, ANY_SSE
    DEFAULT_SSE
PIECE \part, USES_X87
    DEFAULT_X87
PIECE \part, USES_FS
    lea AREA_THREAD_POINTER - AREA_RECORD(%rsp), %rax
    wrfsbase %rax
.endm

/*
 * For a client: calls the rest of its entry, at r10, and afterwards gives it its own state back.
 * This lies in the syscall page, which is still there if the connection is closed meanwhile. The
 * x87's words are laid out as FLDENV wants them, because C keeps exception flags across a call.
 */
.macro KEEP_STATE part
PIECE \part, ALWAYS
    sub $40, %rsp
PIECE \part, USES_X87
    fnstcw 0(%rsp)
    fnstsw 4(%rsp)
PIECE \part, USES_SSE_MATH
    movl $SSE_CONTROL_DEFAULT, 28(%rsp)
PIECE \part, USES_SSE_CONTROL
    stmxcsr 28(%rsp)
PIECE \part, USES_FS
    rdfsbase %rax
    mov %rax, 32(%rsp)
PIECE \part, ALWAYS
    call *%r10
PIECE \part, USES_FS
    mov 32(%rsp), %rax
    wrfsbase %rax
PIECE \part, ANY_SSE
    ldmxcsr 28(%rsp)
PIECE \part, USES_X87
    DEFAULT_X87
    fldcw 0(%rsp)
    cmpb $0, 4(%rsp)
    je 1f
    movq $0xffff, 8(%rsp) /* all empty, and no instruction pointer */
    movq $0, 16(%rsp)     /* and no opcode or data pointer */
    fldenv 0(%rsp)
1:
PIECE \part, ALWAYS
    add $40, %rsp
    ret
.endm
