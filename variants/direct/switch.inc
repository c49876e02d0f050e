/* Stands in for gates/switch.inc: no token, no WRPKRU, no check, and nothing is wiped or reset. */

.macro TAKE_TOKEN to
.endm

.macro SWITCH to, refuse
    xor %ecx, %ecx
.endm

#undef WIPES
#define WIPES(uses) (1 << 24) /* a condition that no end meets */
