/*
 * The kernel has one policy, SCHED_OTHER, and one priority. The real-time policies can be named, in
 * attributes too, but no thread is given one, as for an ordinary user of Linux.
 */
#include "thread/scheduling.h"

#include <chcore/posix.h>

#include "thread/record.h"

int sched_yield(void)
{
    usys_yield();
    return 0;
}

int sched_getcpu(void)
{
    return (int)posix_result(usys_thread_cpu());
}

int sched_get_priority_min(int policy)
{
    return is_policy(policy) ? least_priority(policy) : (int)posix_failure(-EINVAL);
}

int sched_get_priority_max(int policy)
{
    return is_policy(policy) ? most_priority(policy) : (int)posix_failure(-EINVAL);
}

static int check_exists(pthread_t thread)
{
    if (thread == pthread_self())
        return 0;
    if (!thread_enter(thread))
        return ESRCH;
    lock_release(&threads_lock);
    return 0;
}

int pthread_getschedparam(pthread_t thread, int *policy, struct sched_param *parameters)
{
    *policy = SCHED_OTHER;
    *parameters = (struct sched_param){0};
    return check_exists(thread);
}

int pthread_setschedparam(pthread_t thread, int policy, const struct sched_param *parameters)
{
    int error = check_exists(thread);

    return error ? error : check_scheduling(policy, parameters->sched_priority);
}

int pthread_setschedprio(pthread_t thread, int priority)
{
    return pthread_setschedparam(thread, SCHED_OTHER, &(struct sched_param){priority});
}
