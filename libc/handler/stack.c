/*
 * The alternate stack. A thread finds its own state by rounding its stack pointer, so it cannot run
 * in memory of the program's choosing. The spare stack of its area stands in for that memory.
 */
#include "handler/state.h"

#include <chcore/posix.h>

bool stack_is_spare(uintptr_t pointer)
{
    return thread_area() + AREA_SPARE_STACK - pointer <= AREA_SPARE_STACK_BYTES;
}

stack_t stack_describe(uintptr_t pointer)
{
    stack_t stack = receiver_self()->alternate;

    stack.ss_flags = !stack.ss_size ? SS_DISABLE : stack_is_spare(pointer) ? SS_ONSTACK : 0;
    return stack;
}

int sigaltstack(const stack_t *stack, stack_t *old)
{
    stack_t before = stack_describe((uintptr_t)__builtin_frame_address(0));

    if (stack && before.ss_flags == SS_ONSTACK)
        return (int)posix_failure(-EPERM);
    if (stack && stack->ss_flags && stack->ss_flags != SS_DISABLE)
        return (int)posix_failure(-EINVAL);
    if (stack && !stack->ss_flags && stack->ss_size < MINSIGSTKSZ)
        return (int)posix_failure(-ENOMEM);
    if (stack)
        receiver_self()->alternate = stack->ss_flags ? (stack_t){0} : *stack;
    if (old)
        *old = before;
    return 0;
}

/* Calls the fourth argument with the first three, on the stack that ends at the fifth. */
__attribute__((naked)) static void call_on(int number __unused, siginfo_t *info __unused,
                                           void *context __unused, uintptr_t handler __unused,
                                           uintptr_t stack __unused)
{
    __asm__("push %rbp; mov %rsp, %rbp; mov %r8, %rsp; call *%rcx; leave; ret");
}

/* A handler that takes one argument ignores the other two. */
void stack_run_handler(const struct sigaction *action, siginfo_t *info, ucontext_t *context)
{
    if (action->sa_flags & SA_ONSTACK &&
        !stack_describe((uintptr_t)__builtin_frame_address(0)).ss_flags)
        call_on(info->si_signo, info, context, (uintptr_t)action->sa_sigaction,
                thread_area() + AREA_SPARE_STACK);
    else
        action->sa_sigaction(info->si_signo, info, context);
}
