/* The timers that send a signal. procmgr keeps them, so they outlive an exec and not a fork. */
#include <limits.h>
#include <sys/time.h>
#include <unistd.h>

#include <chcore/clock.h>
#include <chcore/posix.h>

#include "ipc/procmgr.h"

#define US_PER_SECOND 1000000

_Static_assert(ITIMER_REAL == TIMER_REAL && ITIMER_VIRTUAL == TIMER_VIRTUAL &&
                   ITIMER_PROF == TIMER_PROFILE,
               "procmgr numbers them alike");

static bool to_ns(struct timeval time, uint64_t *ns)
{
    if (time.tv_sec < 0 || time.tv_usec < 0 || time.tv_usec >= US_PER_SECOND)
        return false;
    *ns = time.tv_sec > (time_t)UINT_MAX ? UINT_MAX * NS_PER_SECOND
                                         : time.tv_sec * NS_PER_SECOND + time.tv_usec * NS_PER_US;
    return true;
}

/* Upwards, since a timer that shows 0 is off. */
static struct timeval from_ns(uint64_t ns)
{
    uint64_t us = (ns + NS_PER_US - 1) / NS_PER_US;

    return (struct timeval){(time_t)(us / US_PER_SECOND), (long)(us % US_PER_SECOND)};
}

int setitimer(int which, const struct itimerval *value, struct itimerval *old)
{
    struct procmgr_timer_change request = {.which = (uint32_t)which, .is_set = value != NULL};
    struct procmgr_timer before = {0};

    if (value && !(to_ns(value->it_value, &request.timer.left_ns) &&
                   to_ns(value->it_interval, &request.timer.interval_ns)))
        return (int)posix_failure(-EINVAL);
    long result = PROCMGR_CALL(timer, &request, &before, NULL);
    if (result == 0 && old)
        *old = (struct itimerval){.it_interval = from_ns(before.interval_ns),
                                  .it_value = from_ns(before.left_ns)};
    return (int)posix_result(result);
}

int getitimer(int which, struct itimerval *value)
{
    return setitimer(which, NULL, value);
}

unsigned alarm(unsigned seconds)
{
    struct itimerval timer = {.it_value.tv_sec = seconds}, old = {0};

    setitimer(ITIMER_REAL, &timer, &old);
    bool rounds_up = old.it_value.tv_usec >= (old.it_value.tv_sec ? US_PER_SECOND / 2 : 1);
    return (unsigned)old.it_value.tv_sec + rounds_up;
}

useconds_t ualarm(useconds_t first, useconds_t interval)
{
    struct itimerval timer = {from_ns(interval * NS_PER_US), from_ns(first * NS_PER_US)}, old = {0};

    setitimer(ITIMER_REAL, &timer, &old);
    return (useconds_t)(old.it_value.tv_sec * US_PER_SECOND + old.it_value.tv_usec);
}
