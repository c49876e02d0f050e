/*
 * Which stack a handler runs on.
 *
 * The kernel puts its frame on the stack that it finds, or at the top of the thread's spare stack
 * if that one is nearly full. This can happen twice: when the ordinary stack has overflowed, and
 * again when its handler is interrupted on a small alternate stack. So the spare stack has two
 * parts. The upper one continues the alternate stack, and any other frame is moved to the lower
 * one.
 */
#include "handler/state.h"

#include "base/stack.h"

#define UPPER_SPARE_BYTES (AREA_SPARE_STACK_BYTES / 3)

static uintptr_t spare_top(void)
{
    return thread_area() + AREA_SPARE_STACK;
}

bool stack_is_spare(uintptr_t pointer)
{
    return spare_top() - pointer <= AREA_SPARE_STACK_BYTES;
}

static bool is_alternate(uintptr_t pointer)
{
    const stack_t *stack = &receiver_self()->alternate;

    return pointer - (uintptr_t)stack->ss_sp < stack->ss_size ||
           spare_top() - pointer < UPPER_SPARE_BYTES;
}

stack_t stack_describe(uintptr_t pointer)
{
    stack_t stack = receiver_self()->alternate;

    stack.ss_flags = !stack.ss_size ? SS_DISABLE : is_alternate(pointer) ? SS_ONSTACK : 0;
    return stack;
}

void stack_run_upcall(void (*function)(struct upcall_frame *), struct upcall_frame *frame)
{
    struct upcall_frame *lower = (struct upcall_frame *)(spare_top() - UPPER_SPARE_BYTES) - 1;

    if (spare_top() - (uintptr_t)frame < UPPER_SPARE_BYTES && !is_alternate(frame->registers.rsp)) {
        *lower = *frame;
        call_on_stack((uintptr_t)lower, 0, 0, (uintptr_t)function, (uintptr_t)lower);
    } else {
        function(frame);
    }
}

/* A handler that takes one argument ignores the other two. */
void stack_run_handler(const struct sigaction *action, siginfo_t *info, ucontext_t *context)
{
    stack_t stack = stack_describe((uintptr_t)__builtin_frame_address(0));

    if (action->sa_flags & SA_ONSTACK && !stack.ss_flags)
        call_on_stack((uintptr_t)info->si_signo, (uintptr_t)info, (uintptr_t)context,
                      (uintptr_t)action->sa_sigaction, (uintptr_t)stack.ss_sp + stack.ss_size);
    else
        action->sa_sigaction(info->si_signo, info, context);
}
