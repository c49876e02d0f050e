/* Clocks and sleeping. Reading the time needs no system call, and nothing can set it. */
#include "system/clock.h"

#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include <chcore/lock.h>
#include <chcore/posix.h>

#define CPU_STEP_NS (4 * NS_PER_MS) /* the kernel looks this often at who is running */

uint64_t children_cpu_ns;

static bool is_normal(const struct timespec *time)
{
    return time->tv_nsec >= 0 && time->tv_nsec < (long)NS_PER_SECOND;
}

static uint64_t saturated_ns(uint64_t seconds, uint64_t ns)
{
    return seconds >= UINT64_MAX / NS_PER_SECOND ? UINT64_MAX : seconds * NS_PER_SECOND + ns;
}

static struct timespec to_timespec(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

static struct timeval to_timeval(uint64_t ns)
{
    return (struct timeval){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND / NS_PER_US)};
}

static uint64_t cpu_ns(void)
{
    return process_page()->cpu_ns;
}

bool deadline_at(clockid_t clock, const struct timespec *time, deadline_t *deadline)
{
    if (!is_normal(time) || (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC))
        return false;

    time_t boot = clock == CLOCK_REALTIME ? (time_t)process_page()->boot_unix_seconds : 0;
    *deadline =
        time->tv_sec < boot ? DEADLINE_NOW : saturated_ns(time->tv_sec - boot, time->tv_nsec);
    return true;
}

bool deadline_in(const struct timespec *interval, deadline_t *deadline)
{
    if (!is_normal(interval) || interval->tv_sec < 0)
        return false;
    *deadline = deadline_after(saturated_ns(interval->tv_sec, interval->tv_nsec));
    return true;
}

static __attribute__((noinline)) int read_cpu_clock(clockid_t clock, struct timespec *time)
{
    uintptr_t owner = clock >> CLOCK_KIND_BITS;
    long ns = -EINVAL;

    if (clock == CLOCK_PROCESS_CPUTIME_ID)
        ns = (long)cpu_ns();
    else if (clock == cpu_clock_of(CLOCK_PROCESS_CPUTIME_ID, (uint32_t)owner) && process_cpu_ns)
        ns = process_cpu_ns((uint32_t)owner);
    else if (clock == cpu_clock_of(CLOCK_THREAD_CPUTIME_ID, owner))
        ns = usys_thread_time(owner ? owner : thread_area());
    if (ns < 0)
        return (int)posix_failure(-EINVAL);
    *time = to_timespec((uint64_t)ns);
    return 0;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock == CLOCK_MONOTONIC)
        *time = to_timespec(clock_now());
    else if (clock == CLOCK_REALTIME)
        *time = to_timespec(clock_unix_ns());
    else
        return read_cpu_clock(clock, time);
    return 0;
}

/* No process has the right to set the real-time clock, and POSIX lets no other clock be set. */
int clock_settime(clockid_t clock, const struct timespec *time)
{
    return (int)posix_failure(clock == CLOCK_REALTIME && is_normal(time) ? -EPERM : -EINVAL);
}

int clock_getres(clockid_t clock, struct timespec *resolution)
{
    struct timespec unused;

    if (clock_gettime(clock, &unused) < 0)
        return -1;
    if (resolution)
        *resolution = to_timespec(clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME
                                      ? (process_page()->ns_per_tick_q32 + UINT32_MAX) >> 32
                                      : CPU_STEP_NS);
    return 0;
}

int gettimeofday(struct timeval *restrict time, void *restrict zone)
{
    if (time)
        *time = to_timeval(clock_unix_ns());
    if (zone)
        *(struct timezone *)zone = (struct timezone){0};
    return 0;
}

time_t time(time_t *seconds)
{
    time_t now = (time_t)(process_page()->boot_unix_seconds + clock_now() / NS_PER_SECOND);

    if (seconds)
        *seconds = now;
    return now;
}

/* The kernel counts one time for a process, reported here as user time. */
clock_t times(struct tms *spent)
{
    const uint64_t tick = NS_PER_SECOND / CLOCKS_PER_SEC;

    if (spent)
        *spent = (struct tms){.tms_utime = cpu_ns() / tick, .tms_cutime = children_cpu_ns / tick};
    return clock_now() / tick;
}

struct rusage usage_of(uint64_t spent_ns)
{
    return (struct rusage){.ru_utime = to_timeval(spent_ns)};
}

int getrusage(int who, struct rusage *usage)
{
    if (who != RUSAGE_SELF && who != RUSAGE_CHILDREN)
        return (int)posix_failure(-EINVAL);
    *usage = usage_of(who == RUSAGE_SELF ? cpu_ns() : children_cpu_ns);
    return 0;
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
    deadline_t deadline = 0;

    if (!deadline_at(clock, time, &deadline) ||
        (!(flags & TIMER_ABSTIME) && !deadline_in(time, &deadline)))
        return EINVAL;

    long result = usys_sleep(deadline);
    if (result < 0 && left && !(flags & TIMER_ABSTIME)) {
        deadline_t now = clock_now();
        *left = to_timespec(deadline > now ? deadline - now : 0);
    }
    return (int)-result;
}

int nanosleep(const struct timespec *interval, struct timespec *left)
{
    return (int)posix_result(-clock_nanosleep(CLOCK_MONOTONIC, 0, interval, left));
}

unsigned sleep(unsigned seconds)
{
    struct timespec time = {.tv_sec = seconds};

    return nanosleep(&time, &time) < 0 ? (unsigned)time.tv_sec + (time.tv_nsec > 0) : 0;
}

int usleep(useconds_t microseconds)
{
    struct timespec time = to_timespec(microseconds * NS_PER_US);

    return nanosleep(&time, NULL);
}
