/*
 * The guards. In a program that links this file, the linker gives each name of guarded.h to
 * `guard_NAME` (see make_sysroot.py), while the library goes on calling the plain function.
 *
 * A guard holds signals back during the call, runs their handlers after it, and then makes an
 * interrupted call again if it should. Guards are also the cancellation points. None of these
 * functions takes or gives a floating-point number, so six words carry any one's arguments.
 */
#include "handler/state.h"

#include <errno.h>
#include <fcntl.h>

#include "thread/cancel.h"

typedef long word;

const char guards;

enum {
    POINT = 1 << 0,    /* a cancellation point */
    RESTARTS = 1 << 1, /* under SA_RESTART */
    RESUMES = 1 << 2,  /* after any handler */
};

static inline uint32_t guard_enter(unsigned rules)
{
    uint32_t was_held = signals_hold();

    if (rules & POINT && !was_held)
        cancellation_point();
    return was_held;
}

static __attribute__((noinline)) bool leave_interrupted(unsigned rules)
{
    bool goes_on = false;

    if (upcall_words()->is_due) {
        enum delivery outcome = signals_deliver();
        goes_on = outcome == DELIVERED_NOTHING || rules & RESUMES ||
                  (outcome == DELIVERED_RESTARTING && rules & RESTARTS);
    }
    /* What a call has done must reach its caller, so only one that was interrupted ends here. */
    if (rules & POINT)
        cancellation_point();
    signals_release(false);
    return goes_on;
}

/* Gives whether the call is to be made again. */
static inline bool guard_leave(uint32_t was_held, unsigned rules, bool was_interrupted)
{
    if (__builtin_expect(was_interrupted, 0) && !was_held)
        return leave_interrupted(rules);
    signals_release(was_held);
    return false;
}

#define FAILED_WITH(error) ((int)result == -1 && errno == (error))

#define GUARD(name, rules, was_interrupted)                           \
    word plain_##name(word, ...) __asm__(#name);                      \
    word guard_##name(word a, word b, word c, word d, word e, word f) \
    {                                                                 \
        for (;;) {                                                    \
            uint32_t was_held = guard_enter(rules);                   \
            word result = plain_##name(a, b, c, d, e, f);             \
            if (!guard_leave(was_held, rules, was_interrupted))       \
                return result;                                        \
        }                                                             \
    }

#define BRIEF(name) GUARD(name, 0, false)
#define BRIEF_POINT(name) GUARD(name, POINT, false)
#define SLOW(name) GUARD(name, POINT | RESTARTS, FAILED_WITH(EINTR))
#define WAIT(name) GUARD(name, POINT, FAILED_WITH(EINTR))

#include "handler/guarded.h"

word plain_connect(word, ...) __asm__("connect");

/* An interrupted connection goes on being made, and may be there by the second try. */
word guard_connect(word fd, word address, word length)
{
    for (bool is_first = true;; is_first = false) {
        uint32_t was_held = guard_enter(POINT);
        word result = plain_connect(fd, address, length);
        if (!is_first && FAILED_WITH(EISCONN))
            result = 0;
        if (!guard_leave(was_held, POINT | RESTARTS, FAILED_WITH(EINTR)))
            return result;
    }
}

long signals_guard(void (*function)(void), long a, long b, long c)
{
    for (;;) {
        uint32_t was_held = guard_enter(0);
        word result = ((word(*)(word, ...))function)(a, b, c);
        if (!guard_leave(was_held, RESTARTS, FAILED_WITH(EINTR)))
            return result;
    }
}
