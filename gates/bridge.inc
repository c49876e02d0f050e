/*
 * A bridge: the gate between two spaces in ring 3, which changes the view with VMFUNC.
 *
 * It has three pages in a row, at addresses that no other connection uses:
 *
 *     in the client's space only   ends with the VMFUNC of the call
 *     in the server's space only   begins with its check, and ends with the VMFUNC of the return
 *     in the client's space only   begins with the check of that one
 *
 * So whoever runs a VMFUNC with any other index faults on the very next instruction. The first and
 * the last page are one frame. An end that has no key can read its own page, and so learn its own
 * tokens. They get it no further than its own call or return would, because nothing that was in a
 * register before the VMFUNC is believed after it.
 */

.macro TO_BRIDGE part, end
PIECE \part, ACROSS_SPACES
    FILL HOLE_64, (\end + BRIDGE_EXIT), movabs $WIDER, %rax
    jmp *%rax
.endm

    TO_BRIDGE PART_CALL, CLIENT(0)
    TO_BRIDGE PART_RETURN, SERVER(0)

/* These ten bytes end a page. */
.macro CHANGE_VIEW to
    xor %eax, %eax
    FILL HOLE_32, (\to + VIEW), mov $WIDE, %ecx
    vmfunc
    .set switches, switches + 1
.endm

PIECE PART_CLIENT_EXIT, ALWAYS
    TAKE_TOKEN SERVER(0)
    INDEX_FROM_GS
    FILL HOLE_64, CLIENT(RECORDS), movabs $WIDER, %rax
    LEAVE_CLIENT
    CHANGE_VIEW SERVER(0)

PIECE PART_SERVER_EXIT, ALWAYS
    TAKE_TOKEN CLIENT(0)
    INDEX_FROM_GS
    FILL HOLE_64, SERVER(RECORDS), movabs $WIDER, %rax
    movl $0, RECORD_ENTERED(%rax, %r10)
    CHANGE_VIEW CLIENT(0)

/* Where neither end has a key, PKRU is 0 on both sides and stays so. */
.macro CHECK_TOKEN to, refuse
    FILL HOLE_64, (\to + TOKEN), movabs $WIDER, %rax
    xor %ecx, %ecx
    xor %edx, %edx /* as SWITCH does, so no other step wipes what the other end left there */
    xor %rax, %r11
    jnz \refuse
.endm

/* A process can make GS's base 0, and the fault that would follow must not be the other end's. */
.macro LAND check, to, refuse
    \check \to, \refuse
    INDEX_FROM_GS
    test %r10, %r10
    jz \refuse
.endm

.macro LANDINGS condition, check
PIECE PART_SERVER_LANDING, \condition
    LAND \check, SERVER(0), 1f
    ENTER_SERVER 2f
1:  ud2
2:  REFUSE_REENTRY INDEX_FROM_GS
    FILL HOLE_RELATIVE, FIELD_VIEW_BACK, {disp32} jmp .

PIECE PART_CLIENT_LANDING, \condition
    LAND \check, CLIENT(0), 1f
    ENTER_CLIENT 1f
1:  ud2
.endm

    LANDINGS WITH_KEYS, SWITCH
    LANDINGS WITHOUT_KEYS, CHECK_TOKEN
