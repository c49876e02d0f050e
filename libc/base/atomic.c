/*
 * The functions behind the macros of gcc's <stdatomic.h>, which ISO C lets a program call by
 * address. A flag is one byte there, and an order is one of the __ATOMIC_ constants.
 */
#include <stdbool.h>

void atomic_thread_fence(int order)
{
    __atomic_thread_fence(order);
}

void atomic_signal_fence(int order)
{
    __atomic_signal_fence(order);
}

bool atomic_flag_test_and_set(volatile void *flag)
{
    return __atomic_test_and_set(flag, __ATOMIC_SEQ_CST);
}

bool atomic_flag_test_and_set_explicit(volatile void *flag, int order)
{
    return __atomic_test_and_set(flag, order);
}

void atomic_flag_clear(volatile void *flag)
{
    __atomic_clear(flag, __ATOMIC_SEQ_CST);
}

void atomic_flag_clear_explicit(volatile void *flag, int order)
{
    __atomic_clear(flag, order);
}
