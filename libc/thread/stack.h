/* A thread's stack is in its area, or else in memory that the program has given. */
#pragma once

#include <stddef.h>

#include <uapi/layout.h>

#define MIB_SHIFT 20
#define MOST_STACK_BYTES (AREA_RECORD >> MIB_SHIFT << MIB_SHIFT)

/* What an area's stack really has, if `asked` bytes were asked for. The rest is its guard. */
static inline size_t stack_bytes_for(size_t asked)
{
    return asked <= AREA_STACK_BYTES ? AREA_STACK_BYTES
                                     : (((asked - 1) >> MIB_SHIFT) + 1) << MIB_SHIFT;
}

/* It is linked only with pthread_attr_setstack. */
extern const char threads_take_stacks __attribute__((weak));
