#include "base/stack.h"

#include <sys/cdefs.h>

/* The frame pointer leads back to the old stack, for the return and for backtraces. */
__attribute__((naked)) long call_on_stack(uintptr_t a __unused, uintptr_t b __unused,
                                          uintptr_t c __unused, uintptr_t function __unused,
                                          uintptr_t top __unused)
{
    __asm__("push %rbp; mov %rsp, %rbp; mov %r8, %rsp; and $-16, %rsp; call *%rcx; leave; ret");
}

long call_with_room(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t function)
{
    if (is_on_other_stack())
        return call_on_stack(a, b, c, function, thread_area() + AREA_SPARE_STACK);
    return ((long (*)(uintptr_t, uintptr_t, uintptr_t))function)(a, b, c);
}
