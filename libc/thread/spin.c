/* Spin locks. The word is 0, or names the holder. */
#include <chcore/syscall.h>

#include "thread/owner.h"

/* After this many looks, the holder is probably not running, and needs our CPU. */
#define PATIENCE 200

static uint32_t holder(const pthread_spinlock_t *lock)
{
    return __atomic_load_n(lock, __ATOMIC_RELAXED);
}

int pthread_spin_init(pthread_spinlock_t *lock, int sharing)
{
    if (sharing != PTHREAD_PROCESS_PRIVATE && sharing != PTHREAD_PROCESS_SHARED)
        return EINVAL;
    *lock = 0;
    return 0;
}

/* NOLINTBEGIN(readability-non-const-parameter): POSIX's prototypes */
int pthread_spin_destroy(pthread_spinlock_t *lock)
{
    return holder(lock) ? EBUSY : 0;
}

int pthread_spin_trylock(pthread_spinlock_t *lock)
{
    return __sync_bool_compare_and_swap(lock, 0, owner_self()) ? 0 : EBUSY;
}

int pthread_spin_lock(pthread_spinlock_t *lock)
{
    for (unsigned looks = 1; holder(lock) || pthread_spin_trylock(lock); looks++) {
        if (holder(lock) == owner_self())
            return EDEADLK;
        if (looks % PATIENCE)
            __builtin_ia32_pause();
        else
            usys_yield();
    }
    return 0;
}

/* As elsewhere, any thread may unlock it. */
int pthread_spin_unlock(pthread_spinlock_t *lock)
{
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
    return 0;
}
/* NOLINTEND(readability-non-const-parameter) */
