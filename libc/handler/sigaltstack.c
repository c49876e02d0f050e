/* In a file of its own, so that only a program which calls it depends on FS. */
#include "handler/state.h"

#include <chcore/posix.h>

#include "base/stack.h"

ALLOW_OTHER_STACKS()

static long change(const stack_t *stack, const stack_t *before)
{
    if (before->ss_flags == SS_ONSTACK)
        return -EPERM;
    if (stack->ss_flags && stack->ss_flags != SS_DISABLE)
        return -EINVAL;
    if (!stack->ss_flags && stack->ss_size < MINSIGSTKSZ)
        return -ENOMEM;
    receiver_self()->alternate = stack->ss_flags ? (stack_t){0} : *stack;
    return 0;
}

/* Signals are held, or a handler could find the new address with the old size. */
int sigaltstack(const stack_t *stack, stack_t *old)
{
    uint32_t was_held = signals_hold();
    stack_t before = stack_describe((uintptr_t)__builtin_frame_address(0));
    long result = stack ? change(stack, &before) : 0;

    signals_release(was_held);
    if (result == 0 && old)
        *old = before;
    return (int)posix_result(result);
}
