/* In a file of its own, so that only a program which calls it depends on FS. */
#include <errno.h>
#include <limits.h>
#include <pthread.h>

#include "base/stack.h"

#define STACK_ALIGNMENT 16

ALLOW_OTHER_STACKS()

const char threads_take_stacks;

int pthread_attr_setstack(pthread_attr_t *attributes, void *address, size_t size)
{
    if (size < PTHREAD_STACK_MIN || ((uintptr_t)address | size) % STACK_ALIGNMENT)
        return EINVAL;
    attributes->__stack_address = address;
    attributes->__stack_size = size;
    return 0;
}
