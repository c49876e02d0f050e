/*
 * A handler may call `write` or `open`, so none may start while its thread has a lock or a message
 * that those need. Code that has one holds signals back, and they are handled as it lets go.
 * libc/handler/guards.c does so around most of the library's calls.
 */
#pragma once

#include <chcore/slot.h>

#include "signal/hooks.h"

static inline struct upcall_words *upcall_words(void)
{
    return (struct upcall_words *)(thread_area() + AREA_RECORD + UPCALL_WORDS_OFFSET);
}

/* Gives whether they were held already, which signals_release wants back. */
static inline uint32_t signals_hold(void)
{
    uint32_t was_held = upcall_words()->is_held;

    upcall_words()->is_held = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return was_held;
}

static inline void signals_release(uint32_t was_held)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    upcall_words()->is_held = was_held;
    if (__builtin_expect(upcall_words()->is_due, 0)) {
        /* Or gcc works out all three conditions on every call. */
        __asm__ volatile("" : "+r"(was_held));
        if (!was_held && signals_catch_up)
            signals_catch_up();
    }
}
