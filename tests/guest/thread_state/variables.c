#include "variables.h"

#include <stdint.h>
#include <string.h>

#define STRICT 0x10000

_Thread_local int counter = FIRST_COUNT;
__thread char odd[3] = "ab";
__thread const char *pointer = "relocated";
__thread long table[20000] = {[0] = 1, [19999] = 2};
__thread _Alignas(64) char line = 'x';
__thread _Alignas(STRICT) char strict[5];
__thread char large[20 << 20];

/* Or gcc would take the alignment on trust. */
static bool is_aligned(const void *volatile address, uintptr_t alignment)
{
    return (uintptr_t)address % alignment == 0;
}

bool take_fresh_variables(void)
{
    bool is_fresh = counter == FIRST_COUNT && strcmp(odd, "ab") == 0 &&
                    strcmp(pointer, "relocated") == 0 && table[0] == 1 && table[19999] == 2 &&
                    line == 'x' && !strict[4] && !large[0] && !large[sizeof(large) - 1];

    odd[0] = line = strict[4] = large[0] = large[sizeof(large) - 1] = '!';
    pointer = odd;
    table[0] = table[19999] = 3;
    return is_fresh && is_aligned(&line, 64) && is_aligned(strict, STRICT);
}
