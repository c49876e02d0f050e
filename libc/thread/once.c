#include <pthread.h>

#include <chcore/lock.h>

struct __attribute__((may_alias)) once {
    struct lock lock;
    uint32_t is_done;
};

_Static_assert(sizeof(struct once) == sizeof(pthread_once_t), "that type holds one");

static void release(void *lock)
{
    lock_release(lock);
}

/* If `function` is cancelled, the next caller runs it. */
int pthread_once(pthread_once_t *control, void (*function)(void))
{
    struct once *once = (struct once *)control;

    if (__atomic_load_n(&once->is_done, __ATOMIC_ACQUIRE))
        return 0;
    lock_acquire(&once->lock);
    pthread_cleanup_push(release, &once->lock);
    if (!once->is_done) {
        function();
        __atomic_store_n(&once->is_done, 1, __ATOMIC_RELEASE);
    }
    pthread_cleanup_pop(true);
    return 0;
}
