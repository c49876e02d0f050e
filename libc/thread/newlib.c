/* What newlib needs to be safe among threads: a reent for each, and locks that work. */
#include <stdlib.h>
#include <sys/lock.h>

#include <chcore/lock.h>

#include "base/local.h"
#include "thread/teardown.h"

/*
 * newlib keeps the big integers of its floating-point conversions for reuse by the same thread, and
 * they are all that it takes from _calloc_r. A thread that came in by a call ends unseen, so they
 * are listed by thread index, for the next thread with that index to free.
 */
struct kept {
    struct kept *next;
    _Alignas(max_align_t) char bytes[];
};

static struct kept *kept_by_thread[MAX_THREADS];

void *_calloc_r(struct _reent *reent __unused, size_t count, size_t each)
{
    struct kept *block = calloc(1, sizeof(*block) + count * each);

    if (!block)
        return NULL;
    block->next = kept_by_thread[thread_index()];
    kept_by_thread[thread_index()] = block;
    return block->bytes;
}

static void free_big_integers(void)
{
    struct kept **list = &kept_by_thread[thread_index()];

    while (*list) {
        struct kept *block = *list;
        *list = block->next;
        free(block);
    }
}

struct _reent *__getreent(void)
{
    struct _reent *reent = &thread_local_state()->reent;

    if (__builtin_expect(!reent->_stdin, 0)) {
        _REENT_INIT_PTR_ZEROED(reent);
        free_big_integers();
    }
    return reent;
}

/* newlib's _reclaim_reent leaks the powers of five, and would link all of stdio. */
void thread_reent_destroy(void)
{
    struct _reent *reent = &thread_local_state()->reent;

    free_big_integers();
    /* The last thread goes on to flush output, which may run a program's own stream functions. */
    reent->_freelist = NULL;
    reent->_p5s = reent->_result = NULL;
    free(reent->_cvtbuf);
    reent->_cvtbuf = NULL;
    reent->_cvtlen = 0;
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

#define ALSO_PLAIN(name) __typeof__(name)(name) __attribute__((alias(#name "_recursive")))

ALSO_PLAIN(__retarget_lock_init);
ALSO_PLAIN(__retarget_lock_close);
ALSO_PLAIN(__retarget_lock_acquire);
ALSO_PLAIN(__retarget_lock_try_acquire);
ALSO_PLAIN(__retarget_lock_release);
