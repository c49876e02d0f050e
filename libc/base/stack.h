/* Running on memory other than the stack in the thread's area. */
#pragma once

#include <stdbool.h>

#include <chcore/slot.h>

/*
 * A file that lets the program choose a stack says this, once. It changes how thread_area works in
 * every program that links that file.
 */
#define ALLOW_OTHER_STACKS()                                    \
    __attribute__((used)) static void allow_other_stacks(void)  \
    {                                                           \
        __asm__(".weak __chcore_area_from_fs\n"                 \
                ".hidden __chcore_area_from_fs\n"               \
                ".set __chcore_area_from_fs, %p0"               \
                :                                               \
                : "i"(AREA_FROM_FS_CODE - AREA_FROM_RSP_CODE)); \
    }

/* Calls `function` with the three words, on the stack that ends at `top`. */
long call_on_stack(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t function, uintptr_t top);

static inline bool is_on_other_stack(void)
{
    return (uintptr_t)__builtin_frame_address(0) - thread_area() >= AREA_BYTES;
}

/*
 * For the few functions whose frames are too large for a stack that the program has chosen. While a
 * thread is on such a stack, the top of its spare one is free: see handler/stack.c. The function
 * must give a whole word.
 */
#define WITH_ROOM(function, a, b, c) \
    call_with_room((uintptr_t)(a), (uintptr_t)(b), (uintptr_t)(c), (uintptr_t)(function))

long call_with_room(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t function);
