/* The system's limits, and which of POSIX's options it has. */
#include <limits.h>
#include <time.h>
#include <unistd.h>

#include <chcore/posix.h>
#include <chcore/syscall.h>

#include "base/limits.h"

#define CACHE_LINE_BYTES 64
#define ENTRY_BYTES 64 /* enough for getpwnam_r and getgrnam_r */

/* A name that is not here is an option that the system lacks, or a thing without a fixed limit. */
static const int constants[] = {
    [_SC_ARG_MAX] = ARG_MAX,
    [_SC_CLK_TCK] = CLOCKS_PER_SEC,
    [_SC_GETGR_R_SIZE_MAX] = ENTRY_BYTES,
    [_SC_GETPW_R_SIZE_MAX] = ENTRY_BYTES,
    [_SC_IOV_MAX] = IOV_MAX,
    [_SC_LEVEL1_DCACHE_LINESIZE] = CACHE_LINE_BYTES,
    [_SC_LINE_MAX] = LINE_MAX,
    [_SC_LOGIN_NAME_MAX] = LOGIN_NAME_MAX,
    [_SC_NGROUPS_MAX] = NGROUPS_MAX,
    [_SC_PAGESIZE] = PAGE_BYTES,
    [_SC_RE_DUP_MAX] = _POSIX2_RE_DUP_MAX,
    [_SC_RTSIG_MAX] = RTSIG_MAX,
    [_SC_SEM_VALUE_MAX] = SEM_VALUE_MAX,
    [_SC_SIGQUEUE_MAX] = 2 * SIGQUEUE_MAX, /* procmgr and the process have a queue each */
    [_SC_STREAM_MAX] = OPEN_MAX,
    [_SC_THREAD_DESTRUCTOR_ITERATIONS] = PTHREAD_DESTRUCTOR_ITERATIONS,
    [_SC_THREAD_KEYS_MAX] = PTHREAD_KEYS_MAX,
    [_SC_THREAD_STACK_MIN] = PTHREAD_STACK_MIN,
    [_SC_THREAD_THREADS_MAX] = MAX_THREADS_PER_PROCESS,

    [_SC_BARRIERS] = _POSIX_BARRIERS,
    [_SC_CLOCK_SELECTION] = _POSIX_CLOCK_SELECTION,
    [_SC_CPUTIME] = _POSIX_CPUTIME,
    [_SC_FSYNC] = _POSIX_FSYNC,
    [_SC_MAPPED_FILES] = _POSIX_MAPPED_FILES,
    [_SC_MEMORY_PROTECTION] = _POSIX_MEMORY_PROTECTION,
    [_SC_MONOTONIC_CLOCK] = _POSIX_MONOTONIC_CLOCK,
    [_SC_READER_WRITER_LOCKS] = _POSIX_READER_WRITER_LOCKS,
    [_SC_REALTIME_SIGNALS] = _POSIX_REALTIME_SIGNALS,
    [_SC_REGEXP] = 1,
    [_SC_SEMAPHORES] = _POSIX_SEMAPHORES,
    [_SC_SHARED_MEMORY_OBJECTS] = _POSIX_SHARED_MEMORY_OBJECTS,
    [_SC_SPAWN] = _POSIX_SPAWN,
    [_SC_SPIN_LOCKS] = _POSIX_SPIN_LOCKS,
    [_SC_THREADS] = _POSIX_THREADS,
    [_SC_THREAD_ATTR_STACKADDR] = _POSIX_THREAD_ATTR_STACKADDR,
    [_SC_THREAD_ATTR_STACKSIZE] = _POSIX_THREAD_ATTR_STACKSIZE,
    [_SC_THREAD_CPUTIME] = _POSIX_THREAD_CPUTIME,
    [_SC_THREAD_PROCESS_SHARED] = _POSIX_THREAD_PROCESS_SHARED,
    [_SC_THREAD_SAFE_FUNCTIONS] = _POSIX_THREAD_SAFE_FUNCTIONS,
    [_SC_TIMEOUTS] = _POSIX_TIMEOUTS,
    [_SC_TIMERS] = _POSIX_TIMERS,
    [_SC_VERSION] = _POSIX_VERSION,

    [_SC_POSIX_26_VERSION] = 0, /* the last name */
};

static struct system_info machine(void)
{
    struct system_info info = {0};

    usys_system_info(&info);
    return info;
}

long sysconf(int name)
{
    if (name == _SC_NPROCESSORS_CONF || name == _SC_NPROCESSORS_ONLN)
        return machine().cpus;
    if (name == _SC_OPEN_MAX)
        return getdtablesize();
    if (name == _SC_PHYS_PAGES)
        return (long)(machine().total_bytes / PAGE_BYTES);
    if (name == _SC_AVPHYS_PAGES)
        return (long)(machine().available_bytes / PAGE_BYTES);
    if ((unsigned)name >= sizeof(constants) / sizeof(*constants))
        return posix_failure(-EINVAL);
    return constants[name] ? constants[name] : -1;
}

int getdtablesize(void)
{
    return (int)descriptor_limit();
}
