/* Explicit locking of a stream, which newlib declares and leaves to the port. */
#include <stdio.h>
#include <sys/lock.h>

void __sinit(struct _reent *reent);

static _LOCK_T lock_of(FILE *stream)
{
    /* The standard streams get their locks on first use. */
    if (!_REENT->__cleanup)
        __sinit(_REENT);
    return stream->_lock;
}

void flockfile(FILE *stream)
{
    __retarget_lock_acquire_recursive(lock_of(stream));
}

int ftrylockfile(FILE *stream)
{
    return !__retarget_lock_try_acquire_recursive(lock_of(stream));
}

void funlockfile(FILE *stream)
{
    __retarget_lock_release_recursive(lock_of(stream));
}
