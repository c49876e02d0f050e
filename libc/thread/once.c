#include <pthread.h>

#include <chcore/lock.h>

static void release(void *lock)
{
    lock_release(lock);
}

/* If `function` is cancelled, the next caller runs it. */
int pthread_once(pthread_once_t *once, void (*function)(void))
{
    struct lock *lock = (struct lock *)&once->__lock;

    if (__atomic_load_n(&once->__done, __ATOMIC_ACQUIRE))
        return 0;
    lock_acquire(lock);
    pthread_cleanup_push(release, lock);
    if (!once->__done) {
        function();
        __atomic_store_n(&once->__done, 1, __ATOMIC_RELEASE);
    }
    pthread_cleanup_pop(true);
    return 0;
}
