/*
 * How a gate changes keys.
 *
 * Keys do not restrict instruction fetch, so any process in a space can jump to any byte of any
 * gate there, with any registers. Every switch therefore has one shape:
 *
 *     load a token into r11      from the code, which no keyed process can read
 *     read the thread's index    in ring 0 from a supervisor page, which faults in ring 3
 *     touch the owner's memory   faults for every other process
 *     WRPKRU
 *     check eax and the token    whoever skipped a step above dies here
 *
 * Nothing between a WRPKRU and its check touches memory or branches by a register, so a page fault
 * always carries the PKRU of the process that is really running.
 */

.macro TAKE_TOKEN to
    FILL HOLE_64, (\to + TOKEN), movabs $WIDER, %r11
.endm

/*
 * The PKRU has the token's tail in its upper half, which WRPKRU ignores and the check does not.
 * Leaves r11, rcx and rdx zero. The next instruction must overwrite the token in rax.
 */
.macro SWITCH to, refuse
    FILL HOLE_64, (\to + PKRU), movabs $WIDER, %rax
    xor %ecx, %ecx
    xor %edx, %edx
    wrpkru
    FILL HOLE_64, (\to + PKRU), movabs $WIDER, %rdx
    xor %rax, %rdx
    jnz \refuse
    FILL HOLE_64, (\to + TOKEN), movabs $WIDER, %rax
    xor %rax, %r11
    jnz \refuse
    .set switches, switches + 1
.endm
