#include "x87.h"

#include <stdint.h>

#include "record.h"

#define MARK 0x5a5 /* fits the opcode's 11 bits, and is no address of ours */

struct environment {
    uint32_t control, status, tags, instruction;
    uint16_t code_selector, opcode;
    uint32_t data, data_selector;
};

/* No CPUID bit tells about the opcode, so try it. The caller's x87 state is put back. */
static bool try_load(void)
{
    struct environment seen = {X87_CONTROL_DEFAULT, 0, 0xffff, MARK, 0, MARK, MARK, 0};
    uint8_t saved[108];

    __asm__ volatile("fnsave %0; fldenv %1; filds %1; fnstenv %1; frstor %0"
                     : "=m"(saved), "+m"(seen));
    return seen.instruction == MARK || seen.opcode == MARK || seen.data == MARK;
}

bool x87_keeps_old_pointers(void)
{
    static bool is_known, answer;

    if (!is_known)
        answer = try_load();
    is_known = true;
    return answer;
}
