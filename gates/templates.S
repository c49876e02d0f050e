/*
 * The code that the generator copies and fills. It is data here: nothing runs in place.
 *
 * Keys do not restrict instruction fetch, so any domain can jump to any byte of any gate, with any
 * registers. Every switch therefore has one shape:
 *
 *     load a token into r11      from the code, which no domain can read
 *     read the index page        a supervisor page: faults in ring 3
 *     touch the owner's memory   faults for every other domain
 *     WRPKRU
 *     check eax and the token    whoever skipped a step above dies here
 *
 * Nothing between a WRPKRU and its check touches memory or branches by a register, so a page fault
 * always carries the PKRU of the domain that is really running.
 */
#include "record.h"
#include "templates.h"

    .section .rodata.gate_holes, "a"
    .balign 2
    .globl gate_holes
gate_holes:
    .section .rodata.gate_code, "a"
    .globl gate_code
gate_code:
    .set holes, 0

.macro TEMPLATE name
    .set \name\()_start, . - gate_code
    .set \name\()_first_hole, holes
    .set wrpkrus, 0
.endm

.macro END name
.L\name\()_end:
    .pushsection .rodata.gate_templates, "a"
    .balign 2
    .globl template_\name
template_\name:
    .short \name\()_start, .L\name\()_end - gate_code, \name\()_first_hole, holes, wrpkrus
    .popsection
.endm

/* An instruction whose last bytes are a hole. WIDE and WIDER make the assembler leave room. */
#define WIDE 0x7fffffff
#define WIDER 0x7fffffffffffffff
.macro FILL kind, field, instruction:vararg
    \instruction
.Lhole\@:
    .pushsection .rodata.gate_holes, "a"
    .short .Lhole\@ - gate_code
    .byte \kind, \field
    .popsection
    .set holes, holes + 1
.endm

/* Leaves the running thread's offset among the records in r10. */
.macro TAKE_TOKEN token
    FILL HOLE_64, \token, movabs $WIDER, %r11
    FILL HOLE_32, FIELD_INDEX, mov WIDE, %r10
.endm

/*
 * `pkru` has the token's tail in its upper half, which WRPKRU ignores and the check does not. Leaves
 * r11, rcx and rdx zero. The next instruction must overwrite the token in rax.
 */
.macro SWITCH token, pkru, refuse
    FILL HOLE_64, \pkru, movabs $WIDER, %rax
    xor %ecx, %ecx
    xor %edx, %edx
    wrpkru
    FILL HOLE_64, \pkru, movabs $WIDER, %rdx
    xor %rax, %rdx
    jnz \refuse
    FILL HOLE_64, \token, movabs $WIDER, %rax
    xor %rax, %r11
    jnz \refuse
    .set wrpkrus, wrpkrus + 1
.endm

/*
 * Leaves nothing of the other side in the x87 unit but its control word. This runs on arrival,
 * before the first instruction of the process's own, so it serves every carrier and relies on
 * nothing that the other side did. `own_word` is any 16 bits of the arriving side's memory.
 *
 * FNINIT costs more than both WRPKRUs together, so it runs only if the status word holds something,
 * or on a CPU where the last load would not replace the data pointer and the opcode.
 */
.macro RESET_X87 own_word
    fnstsw %ax
    FILL HOLE_8, FIELD_ALWAYS_FNINIT, or $1, %ax
    jz .Lquiet\@
    fninit
    xor %eax, %eax
.Lquiet\@:
    emms
    .rept 7
    fldz /* An emptied register keeps its bits, and under QEMU MMX writes only 64 of the 80. */
    .endr
    filds \own_word
    emms
.endm

/*
 * The client's control words and exception flags wait below its return address, where nothing else
 * writes. The x87's are laid out as FLDENV wants them.
 */
#define SAVED_SSE_CONTROL -4(%rsp)
#define SAVED_X87_CONTROL -32(%rsp)
#define SAVED_X87_STATUS -28(%rsp)
#define SAVED_X87_TAGS -24(%rsp)
#define SAVED_X87_OPCODE -16(%rsp)

.macro RESTORE_CONTROL
    cld
    fldcw SAVED_X87_CONTROL
    ldmxcsr SAVED_SSE_CONTROL
.endm

/* Exception flags are sticky across a function call in C, so the caller gets its own back. */
.macro RESTORE_CALLER
    RESET_X87 SAVED_X87_CONTROL
    RESTORE_CONTROL
    cmpb $0, SAVED_X87_STATUS
    jne .Lflags\@
    ret
.Lflags\@:
    movq $0xffff, SAVED_X87_TAGS /* all empty, and no instruction pointer */
    movq $0, SAVED_X87_OPCODE    /* and no data pointer */
    fldenv SAVED_X87_CONTROL
    ret
.endm

/* From the server's key, holding the outbound token, to the client with the result in rdi. */
.macro RESUME_CLIENT refuse
    SWITCH FIELD_TOKEN_OUT, FIELD_CLIENT_PKRU, \refuse
    FILL HOLE_64, FIELD_CLIENT_RECORDS, movabs $WIDER, %rax
    FILL HOLE_32, FIELD_CLIENT_LINK, cmpl $WIDE, RECORD_WAITING(%rax, %r10)
    jne \refuse
    movl %ecx, RECORD_WAITING(%rax, %r10)
    mov RECORD_STACK(%rax, %r10), %rsp
    RESTORE_CALLER
.endm

TEMPLATE save_control
    stmxcsr SAVED_SSE_CONTROL
    fnstcw SAVED_X87_CONTROL
    fnstsw SAVED_X87_STATUS
END save_control

/* STMXCSR is the slowest instruction here but WRPKRU, and few programs need it. */
TEMPLATE save_x87_control
    movl $SSE_CONTROL_DEFAULT, SAVED_SSE_CONTROL
    fnstcw SAVED_X87_CONTROL
    fnstsw SAVED_X87_STATUS
END save_x87_control

/* In both syscall pages: where the kernel ends a call that it carries. */
TEMPLATE restore_caller
    RESTORE_CALLER
END restore_caller

/* Clearing protects only the side that does it, so it comes before the token and can be waived. */
TEMPLATE clear_vectors
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    xorps %xmm\n, %xmm\n
    .endr
END clear_vectors

TEMPLATE clear_caller
    .irp register, ebx, ebp, r12d, r13d, r14d, r15d
    xor %\register, %\register
    .endr
END clear_caller

/* The handler is a C function: it has put back the registers that clear_caller names. */
TEMPLATE clear_callee
    .irp register, esi, r8d, r9d
    xor %\register, %\register
    .endr
END clear_callee

/* In the client's slot, just called, with the words in rdi, rsi, r8 and r9. */
TEMPLATE call
    TAKE_TOKEN FIELD_TOKEN_IN
    FILL HOLE_RELATIVE, FIELD_CLIENT_RECORDS, lea WIDE(%rip), %rax
    mov %rsp, RECORD_STACK(%rax, %r10)
    FILL HOLE_32, FIELD_CLIENT_LINK, movl $WIDE, RECORD_WAITING(%rax, %r10)
    SWITCH FIELD_TOKEN_IN, FIELD_SERVER_PKRU, 1f
    FILL HOLE_64, FIELD_SERVER_ENTRY, movabs $WIDER, %rax
    FILL HOLE_32, FIELD_ENTRY_TO_RECORDS, lea WIDE(%rax, %r10), %rsp
    cmpl %ecx, RECORD_ENTERED(%rsp)
    jne 2f
    FILL HOLE_32, FIELD_SERVER_LINK, movl $WIDE, RECORD_ENTERED(%rsp)
    jmp *%rax
1:  ud2
2:  /* The server is already in this thread's chain, and its stack is in use. */
    FILL HOLE_32, FIELD_BUSY_RESULT, mov $WIDE, %rdi
    TAKE_TOKEN FIELD_TOKEN_OUT
    FILL HOLE_64, FIELD_SERVER_RECORDS, movabs $WIDER, %rax
    mov RECORD_ENTERED(%rax, %r10), %eax
    RESUME_CLIENT 3f
3:  ud2
END call

/* The head of a server's entry, however the call came. rsp points at the record. */
TEMPLATE reset_x87
    RESET_X87 RECORD_X87_CONTROL(%rsp)
END reset_x87

/*
 * This follows. The badge and the handler are read from a table, because as immediates they could
 * spell a forbidden instruction.
 */
TEMPLATE run_handler
    cld
    fldcw RECORD_X87_CONTROL(%rsp)
    ldmxcsr RECORD_SSE_CONTROL(%rsp)
    FILL HOLE_32, FIELD_COUNTER, incq WIDE(%rsp)
    mov %r8, %rdx
    mov %r9, %rcx
    FILL HOLE_RELATIVE, FIELD_BADGE, mov WIDE(%rip), %r8
    FILL HOLE_RELATIVE, FIELD_HANDLER, call *WIDE(%rip)
END run_handler

TEMPLATE take_result
    mov %rax, %rdi
END take_result

.macro LEAVE_SERVER
    FILL HOLE_RELATIVE, FIELD_SERVER_RECORDS, lea WIDE(%rip), %rax
    movl $0, RECORD_ENTERED(%rax, %r10)
.endm

/* In the server's slot, with the result in rdi. */
TEMPLATE return
    TAKE_TOKEN FIELD_TOKEN_OUT
    LEAVE_SERVER
    RESUME_CLIENT 1f
1:  ud2
END return

/* Stands in for a server's stub, and like one can be started again. The gate is further on. */
TEMPLATE reply_head
    FILL HOLE_RELATIVE, FIELD_REPLY_GATE, {disp32} jmp .
END reply_head

/*
 * In the server's slot, for a client in ring 3. The kernel finishes the return, and learns from ecx
 * and esi which connection's token has been shown, so it need not find that out from the records.
 */
.macro REPLY_TO_KERNEL
    FILL HOLE_64, FIELD_KERNEL_ENTRY, movabs $WIDER, %rax
    FILL HOLE_32, FIELD_DOMAIN_ID, mov $WIDE, %ecx
    FILL HOLE_32, FIELD_SERVER_ENDPOINT, mov $WIDE, %esi
    jmp *%rax
.endm

TEMPLATE reply
    cli
    TAKE_TOKEN FIELD_TOKEN_OUT
    LEAVE_SERVER
    SWITCH FIELD_TOKEN_OUT, FIELD_CLIENT_PKRU, 1f
    REPLY_TO_KERNEL
1:  ud2
END reply

/* Stands in for either half of a gate. It destroys no input, so it can be started again. */
TEMPLATE stub
    FILL HOLE_32, FIELD_SYSCALL_NUMBER, mov $WIDE, %r10d
    FILL HOLE_RELATIVE, FIELD_SYSCALL_PAGE, {disp32} jmp .
END stub

/* Both syscall pages are entered at offset 0 and have a `ret` at offset 2. */
TEMPLATE syscall_ring3
    syscall
    ret
END syscall_ring3

TEMPLATE syscall_head
    jmp 1f
    ret
1:
END syscall_head

/* The kernel is this gate's server. r10 holds the call's number; ecx tells the kernel who calls. */
TEMPLATE into_kernel
    cli
    FILL HOLE_64, FIELD_TOKEN_IN, movabs $WIDER, %r11
    FILL HOLE_32, FIELD_INDEX, mov WIDE, %eax
    FILL HOLE_RELATIVE, FIELD_CLIENT_WORD, mov WIDE(%rip), %eax
    SWITCH FIELD_TOKEN_IN, FIELD_SERVER_PKRU, 1f
    FILL HOLE_64, FIELD_KERNEL_ENTRY, movabs $WIDER, %rax
    FILL HOLE_32, FIELD_DOMAIN_ID, mov $WIDE, %ecx
    jmp *%rax
1:  ud2
END into_kernel

/* From the kernel, with interrupts off, to r10 in the domain: a handler, or a call's return. */
TEMPLATE out_of_kernel
1:  FILL HOLE_64, FIELD_TOKEN_OUT, movabs $WIDER, %r11
    FILL HOLE_32, FIELD_INDEX, mov WIDE, %eax
    mov 1b(%rip), %al /* only the kernel can read code */
    SWITCH FIELD_TOKEN_OUT, FIELD_CLIENT_PKRU, 2f
    mov %rdi, %rax
    sti /* takes effect after the jump */
    jmp *%r10
2:  ud2
END out_of_kernel

/*
 * After gate_give_up_isolation(), these stand in for their namesakes. They keep the stacks and
 * the records, which the kernel reads, and have no token, no WRPKRU and no check.
 */
.macro RESUME_CLIENT_DIRECT
    FILL HOLE_64, FIELD_CLIENT_RECORDS, movabs $WIDER, %rax
    movl $0, RECORD_WAITING(%rax, %r10)
    mov RECORD_STACK(%rax, %r10), %rsp
    RESTORE_CONTROL
    ret
.endm

TEMPLATE direct_call
    FILL HOLE_32, FIELD_INDEX, mov WIDE, %r10
    FILL HOLE_RELATIVE, FIELD_CLIENT_RECORDS, lea WIDE(%rip), %rax
    mov %rsp, RECORD_STACK(%rax, %r10)
    FILL HOLE_32, FIELD_CLIENT_LINK, movl $WIDE, RECORD_WAITING(%rax, %r10)
    FILL HOLE_64, FIELD_SERVER_ENTRY, movabs $WIDER, %rax
    FILL HOLE_32, FIELD_ENTRY_TO_RECORDS, lea WIDE(%rax, %r10), %rsp
    cmpl $0, RECORD_ENTERED(%rsp)
    jne 1f
    FILL HOLE_32, FIELD_SERVER_LINK, movl $WIDE, RECORD_ENTERED(%rsp)
    jmp *%rax
1:  FILL HOLE_32, FIELD_BUSY_RESULT, mov $WIDE, %rdi
    RESUME_CLIENT_DIRECT
END direct_call

TEMPLATE direct_return
    FILL HOLE_32, FIELD_INDEX, mov WIDE, %r10
    LEAVE_SERVER
    RESUME_CLIENT_DIRECT
END direct_return

TEMPLATE direct_reply
    cli
    FILL HOLE_32, FIELD_INDEX, mov WIDE, %r10
    LEAVE_SERVER
    REPLY_TO_KERNEL
END direct_reply

TEMPLATE direct_into_kernel
    cli
    FILL HOLE_64, FIELD_KERNEL_ENTRY, movabs $WIDER, %rax
    FILL HOLE_32, FIELD_DOMAIN_ID, mov $WIDE, %ecx
    jmp *%rax
END direct_into_kernel

TEMPLATE direct_out_of_kernel
    mov %rdi, %rax
    sti
    jmp *%r10
    ud2 /* gate_syscall_last_jump() counts back from here */
END direct_out_of_kernel

    .section .note.GNU-stack, "", @progbits
