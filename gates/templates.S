/*
 * The code that the generator copies and fills. It is data here: nothing runs in place.
 * switch.inc explains how a key is changed safely, and state.inc what is wiped and reset.
 */
#include "gate.h"
#include "templates.h"

    .section .rodata.gate_holes, "a"
    .balign 2
    .globl gate_holes
gate_holes:
    .section .rodata.gate_pieces, "a"
    .balign 8
    .globl gate_pieces
gate_pieces:
    .section .rodata.gate_code, "a"
    .globl gate_code
gate_code:
    .set holes, 0
    .set switches, 0

/* The code from here to the next PIECE belongs to `part`, if the end meets one of `conditions`. */
.macro PIECE part, conditions
.Lpiece\@:
    .pushsection .rodata.gate_pieces, "a"
    .quad \conditions
    .short .Lpiece\@ - gate_code, holes, switches, \part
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

#ifndef SWITCH_FILE /* the kernel without isolation is built with another */
#define SWITCH_FILE "switch.inc"
#endif
#include SWITCH_FILE
#include "state.inc"

/* Leaves the running thread's offset among the records in r10. */
.macro INDEX_FROM_PAGE
    FILL HOLE_32, FIELD_INDEX, mov WIDE, %r10
.endm

/* In ring 3 that is GS's base. Such a process cannot set it, except to 0, which is no thread's. */
.macro INDEX_FROM_GS
    rdgsbase %r10
.endm

/* Writing to one's own record proves who is running, so each of these comes after the token. */
.macro LEAVE_CLIENT
    mov %rsp, RECORD_STACK(%rax, %r10)
    FILL HOLE_32, CLIENT(LINK), movl $WIDE, RECORD_WAITING(%rax, %r10)
.endm

/* These two follow a switch, which has left ecx zero. */
.macro ENTER_SERVER busy
    FILL HOLE_64, FIELD_SERVER_ENTRY, movabs $WIDER, %rax
    FILL HOLE_32, FIELD_ENTRY_TO_RECORDS, lea WIDE(%rax, %r10), %rsp
    cmpl %ecx, RECORD_ENTERED(%rsp)
    jne \busy
    FILL HOLE_32, SERVER(LINK), movl $WIDE, RECORD_ENTERED(%rsp)
    cld
    jmp *%rax
.endm

/* The server is already in this thread's chain, and its stack is in use. */
.macro REFUSE_REENTRY find_index
    FILL HOLE_32, FIELD_BUSY_RESULT, mov $WIDE, %rdi
    TAKE_TOKEN CLIENT(0)
    \find_index
    FILL HOLE_64, SERVER(RECORDS), movabs $WIDER, %rax
    mov RECORD_ENTERED(%rax, %r10), %eax
.endm

.macro ENTER_CLIENT refuse
    FILL HOLE_64, CLIENT(RECORDS), movabs $WIDER, %rax
    FILL HOLE_32, CLIENT(LINK), cmpl $WIDE, RECORD_WAITING(%rax, %r10)
    jne \refuse
    movl %ecx, RECORD_WAITING(%rax, %r10)
    mov RECORD_STACK(%rax, %r10), %rsp
    cld
    ret
.endm

/* A client's entry has just been called, with the words in rdi, rsi, r8 and r9. */
PIECE PART_CLIENT_HEAD, KEPT_STATE
    lea 1f(%rip), %r10
    FILL HOLE_RELATIVE, FIELD_KEEP_STATE, {disp32} jmp .
1:  WIPE_STATE PART_CLIENT_HEAD

/*
 * In a server's entry, rsp points at the record. The badge and the handler are read from a table,
 * because as immediates they could spell a forbidden instruction.
 */
    RESET_STATE PART_SERVER_HEAD
PIECE PART_SERVER_HEAD, ALWAYS
    FILL HOLE_32, FIELD_COUNTER, incq WIDE(%rsp)
    mov %r8, %rdx
    mov %r9, %rcx
    FILL HOLE_RELATIVE, FIELD_BADGE, mov WIDE(%rip), %r8
    FILL HOLE_RELATIVE, FIELD_HANDLER, call *WIDE(%rip)
    mov %rax, %rdi
    WIPE_STATE PART_SERVER_HEAD

/* A stub destroys no input, so it can be started again. The kernel clears the general registers. */
PIECE PART_STUB, ALWAYS
    FILL HOLE_32, FIELD_NUMBER, mov $WIDE, %r10d
    FILL HOLE_RELATIVE, FIELD_SYSCALL_PAGE, {disp32} jmp .

    WIPE_REGISTERS PART_CALL, ebx, ebp, r12d, r13d, r14d, r15d
/* The handler is a C function, and has put those six back. */
    WIPE_REGISTERS PART_RETURN, esi, r8d, r9d

.macro GATE ring, find_index
PIECE PART_CALL, \ring
    TAKE_TOKEN SERVER(0)
    \find_index
    FILL HOLE_64, CLIENT(RECORDS), movabs $WIDER, %rax
    LEAVE_CLIENT
    SWITCH SERVER(0), 1f
    ENTER_SERVER 2f
1:  ud2
2:  REFUSE_REENTRY \find_index
    SWITCH CLIENT(0), 3f
    ENTER_CLIENT 3f
3:  ud2

PIECE PART_RETURN, \ring
    TAKE_TOKEN CLIENT(0)
    \find_index
    FILL HOLE_64, SERVER(RECORDS), movabs $WIDER, %rax
    movl $0, RECORD_ENTERED(%rax, %r10)
    SWITCH CLIENT(0), 1f
    ENTER_CLIENT 1f
1:  ud2
.endm

    GATE IN_RING_0, INDEX_FROM_PAGE
    GATE IN_RING_3, INDEX_FROM_GS
#include "bridge.inc"

/* A syscall page is entered at offset 0, and has a `ret` at offset 2. */
PIECE PART_SYSCALL, IN_RING_3
    syscall
    ret

/* The kernel is this gate's server. r10 holds the call's number; ecx tells the kernel who calls. */
PIECE PART_SYSCALL, IN_RING_0
    jmp 1f
    ret
1:  cli
    TAKE_TOKEN SERVER(0)
    FILL HOLE_32, FIELD_INDEX, mov WIDE, %eax
    FILL HOLE_RELATIVE, CLIENT(RECORDS), mov WIDE(%rip), %eax
    SWITCH SERVER(0), 2f
    FILL HOLE_64, FIELD_SERVER_ENTRY, movabs $WIDER, %rax
    FILL HOLE_32, FIELD_NUMBER, mov $WIDE, %ecx
    jmp *%rax
2:  ud2

/* From the kernel, with interrupts off, to r10 in the domain: a handler, or a call's return. */
PIECE PART_SYSCALL_OUT, IN_RING_0
1:  TAKE_TOKEN CLIENT(0)
    FILL HOLE_32, FIELD_INDEX, mov WIDE, %eax
    mov 1b(%rip), %al /* only the kernel can read code */
    SWITCH CLIENT(0), 2f
    mov %rdi, %rax
    sti /* takes effect after the jump */
.Llast_jump:
    jmp *%r10
2:  ud2
    .set last_jump, SYSCALL_PAGE_OUT + .Llast_jump - 1b

    KEEP_STATE PART_KEEP_STATE

PIECE 0, 0
    .globl gate_syscall_last_jump
gate_syscall_last_jump:
    .byte last_jump

    .section .note.GNU-stack, "", @progbits
