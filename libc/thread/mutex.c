/*
 * POSIX mutexes and conditions, over <chcore/lock.h>. The public types hold its structures as
 * plain words, since <sys/types.h> must not bring in that header's names.
 */
#include <chcore/lock.h>

#include "base/local.h"
#include "signal/hold.h"
#include "system/clock.h"
#include "thread/cancel.h"
#include "thread/owner.h"

_Static_assert(sizeof(struct lock) == sizeof(((pthread_mutex_t *)0)->__lock), "see above");
_Static_assert(sizeof(struct event) == sizeof(((pthread_cond_t *)0)->__event), "see above");

static struct lock *lock_of(pthread_mutex_t *mutex)
{
    return (struct lock *)&mutex->__lock;
}

static struct event *event_of(pthread_cond_t *condition)
{
    return (struct event *)condition->__event;
}

static bool is_mine(const pthread_mutex_t *mutex)
{
    return __atomic_load_n(&mutex->__owner, __ATOMIC_RELAXED) == owner_self();
}

static void set_owner(pthread_mutex_t *mutex, uint32_t owner, uint32_t depth)
{
    __atomic_store_n(&mutex->__owner, owner, __ATOMIC_RELAXED);
    mutex->__depth = depth;
}

/* All threads have one priority, so none has any to inherit, and none may rise to a ceiling. */
int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes)
{
    if (attributes && attributes->__protocol == PTHREAD_PRIO_PROTECT)
        return EPERM;
    *mutex = (pthread_mutex_t){.__type = attributes ? attributes->__type : PTHREAD_MUTEX_DEFAULT};
    return 0;
}

int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
    return __atomic_load_n(&mutex->__lock, __ATOMIC_RELAXED) & LOCK_HELD ? EBUSY : 0;
}

/* NOLINTBEGIN(readability-non-const-parameter): POSIX's prototypes, for a mutex with a ceiling */
int pthread_mutex_getprioceiling(const pthread_mutex_t *mutex __unused, int *ceiling __unused)
{
    return EINVAL;
}

int pthread_mutex_setprioceiling(pthread_mutex_t *mutex __unused, int ceiling __unused,
                                 int *old __unused)
{
    return EINVAL;
}
/* NOLINTEND(readability-non-const-parameter) */

int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    if (lock_try(lock_of(mutex))) {
        set_owner(mutex, owner_self(), 1);
        return 0;
    }
    if (mutex->__type != PTHREAD_MUTEX_RECURSIVE || !is_mine(mutex))
        return EBUSY;
    if (mutex->__depth == UINT32_MAX)
        return EAGAIN;
    mutex->__depth++;
    return 0;
}

/* `until` may be NULL. */
static int lock_until(pthread_mutex_t *mutex, const struct timespec *until)
{
    deadline_t deadline = DEADLINE_NEVER;
    int error = pthread_mutex_trylock(mutex);

    if (error != EBUSY)
        return error;
    if (mutex->__type == PTHREAD_MUTEX_ERRORCHECK && is_mine(mutex))
        return EDEADLK;
    if (until && !deadline_at(CLOCK_REALTIME, until, &deadline))
        return EINVAL;
    error = -lock_wait(lock_of(mutex), deadline);
    if (!error)
        set_owner(mutex, owner_self(), 1);
    return error;
}

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    return lock_until(mutex, NULL);
}

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *until)
{
    return lock_until(mutex, until);
}

int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    /* As elsewhere, any thread may unlock a normal mutex that is locked. */
    if (mutex->__type == PTHREAD_MUTEX_NORMAL ? !mutex->__depth : !owner_may_unlock(mutex->__owner))
        return EPERM;
    if (--mutex->__depth)
        return 0;
    set_owner(mutex, 0, 0);
    /* In one step, unlike lock_release: the next owner may free the mutex at once. */
    struct lock *lock = lock_of(mutex);
    if (__atomic_exchange_n(&lock->state, LOCK_FREE, __ATOMIC_RELEASE) == LOCK_CONTENDED)
        usys_futex_wake(&lock->state, 1);
    return 0;
}

int pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *attributes)
{
    *condition = (pthread_cond_t){.__monotonic = attributes && attributes->__monotonic};
    return 0;
}

/* A condition may be freed straight after a broadcast, so let the woken threads get clear of it. */
int pthread_cond_destroy(pthread_cond_t *condition)
{
    while (__atomic_load_n(&event_of(condition)->waiters, __ATOMIC_ACQUIRE)) {
        event_broadcast(event_of(condition));
        usys_yield();
    }
    return 0;
}

static int wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, deadline_t deadline)
{
    if (!owner_may_unlock(mutex->__owner))
        return EPERM;
    /*
     * Signals are held, so that a cancellation which comes after this point is not missed. And one
     * that is asynchronous must wait until the thread has its mutex again.
     */
    struct thread_local_state *local = thread_local_state();
    bool is_asynchronous = local->cancel_is_asynchronous;
    uint32_t was_held = signals_hold();
    cancellation_point();

    /* This is event_wait, but for telling a thread that was woken from one that was not. */
    struct event *event = event_of(condition);
    uint32_t depth = mutex->__depth;
    __atomic_add_fetch(&event->waiters, 1, __ATOMIC_SEQ_CST);
    uint32_t sequence = __atomic_load_n(&event->sequence, __ATOMIC_SEQ_CST);
    set_owner(mutex, 0, 0);
    lock_release(lock_of(mutex));
    long result = usys_futex_wait(&event->sequence, sequence, deadline, FUTEX_CANCELLABLE);
    /* The last touch of the condition: see pthread_cond_destroy. */
    __atomic_sub_fetch(&event->waiters, 1, __ATOMIC_RELEASE);
    local->cancel_is_asynchronous = false;
    signals_release(was_held);
    lock_acquire(lock_of(mutex));
    set_owner(mutex, owner_self(), depth);
    local->cancel_is_asynchronous = is_asynchronous;

    /* One that was woken has taken a signal, which would be lost if it ended here. */
    bool was_woken = result == 0 || result == -EAGAIN;
    if (!was_woken || is_asynchronous)
        cancellation_point();
    return was_woken || result == -EINTR ? 0 : (int)-result;
}

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    return wait_until(condition, mutex, DEADLINE_NEVER);
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                           const struct timespec *until)
{
    deadline_t deadline = 0;

    if (!deadline_at(condition->__monotonic ? CLOCK_MONOTONIC : CLOCK_REALTIME, until, &deadline))
        return EINVAL;
    return wait_until(condition, mutex, deadline);
}

int pthread_cond_signal(pthread_cond_t *condition)
{
    event_signal(event_of(condition));
    return 0;
}

int pthread_cond_broadcast(pthread_cond_t *condition)
{
    event_broadcast(event_of(condition));
    return 0;
}
