/* What newlib needs to be safe among threads: a reent for each, and locks that work. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/lock.h>

#include <chcore/lock.h>

#include "base/fork.h"
#include "base/local.h"

struct _reent *__getreent(void)
{
    struct _reent *reent = &thread_local_state()->reent;

    if (__builtin_expect(!reent->_stdin, 0))
        _REENT_INIT_PTR_ZEROED(reent);
    return reent;
}

/* Every one of newlib's locks is recursive here, which serves the plain ones as well. */
struct __lock {
    struct lock lock;
    uint32_t owner;
    uint32_t depth;
};

struct __lock __lock___sfp_recursive_mutex;
struct __lock __lock___atexit_recursive_mutex;
struct __lock __lock___at_quick_exit_mutex;
struct __lock __lock___env_recursive_mutex;
struct __lock __lock___tz_mutex;
struct __lock __lock___dd_hash_mutex;
struct __lock __lock___arc4random_mutex;

/* Making a lock cannot fail in newlib's view, so streams opened without memory share this one. */
static struct __lock lock_of_last_resort;

void __retarget_lock_init_recursive(_LOCK_T *lock)
{
    *lock = calloc(1, sizeof(**lock));
    if (!*lock)
        *lock = &lock_of_last_resort;
}

void __retarget_lock_close_recursive(_LOCK_T lock)
{
    if (lock != &lock_of_last_resort)
        free(lock);
}

static bool take(_LOCK_T lock, bool wait)
{
    uint32_t self = thread_owner_id();

    if (__atomic_load_n(&lock->owner, __ATOMIC_RELAXED) != self) {
        if (wait)
            lock_acquire(&lock->lock);
        else if (!lock_try(&lock->lock))
            return false;
        __atomic_store_n(&lock->owner, self, __ATOMIC_RELAXED);
    }
    lock->depth++;
    return true;
}

void __retarget_lock_acquire_recursive(_LOCK_T lock)
{
    take(lock, true);
}

/* Gives 1 for success, as newlib's own placeholder does. */
int __retarget_lock_try_acquire_recursive(_LOCK_T lock)
{
    return take(lock, false);
}

void __retarget_lock_release_recursive(_LOCK_T lock)
{
    if (--lock->depth)
        return;
    __atomic_store_n(&lock->owner, 0, __ATOMIC_RELAXED);
    lock_release(&lock->lock);
}

#pragma weak _fwalk_sglue
#pragma weak __sglue

static void release_if_orphaned(_LOCK_T lock)
{
    if (lock && lock->owner != thread_owner_id())
        *lock = (struct __lock){0};
}

static int release_stream(struct _reent *reent __unused, FILE *stream)
{
    release_if_orphaned(stream->_lock);
    return 0;
}

void streams_after_fork(void)
{
    release_if_orphaned(&__lock___sfp_recursive_mutex);
    release_if_orphaned(&__lock___atexit_recursive_mutex);
    release_if_orphaned(&__lock___at_quick_exit_mutex);
    release_if_orphaned(&__lock___env_recursive_mutex);
    release_if_orphaned(&__lock___tz_mutex);
    release_if_orphaned(&__lock___arc4random_mutex);
    if (_fwalk_sglue)
        _fwalk_sglue(_GLOBAL_REENT, release_stream, &__sglue);
}

#define ALSO_PLAIN(name) __typeof__(name)(name) __attribute__((alias(#name "_recursive")))

ALSO_PLAIN(__retarget_lock_init);
ALSO_PLAIN(__retarget_lock_close);
ALSO_PLAIN(__retarget_lock_acquire);
ALSO_PLAIN(__retarget_lock_try_acquire);
ALSO_PLAIN(__retarget_lock_release);
