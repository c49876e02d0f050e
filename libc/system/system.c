/* What a program may ask about itself and the machine. */
#include <limits.h>
#include <time.h>
#include <unistd.h>

#include <chcore/posix.h>
#include <chcore/syscall.h>

pid_t getpid(void)
{
    return (pid_t)process_page()->pid;
}

int getpagesize(void)
{
    return PAGE_BYTES;
}

long sysconf(int name)
{
    struct system_info info = {0};

    switch (name) {
    case _SC_ARG_MAX:
        return ARG_MAX;
    case _SC_CLK_TCK:
        return CLOCKS_PER_SEC;
    case _SC_IOV_MAX:
        return IOV_MAX;
    case _SC_PAGESIZE:
        return PAGE_BYTES;
    case _SC_OPEN_MAX:
        return OPEN_MAX;
    case _SC_NPROCESSORS_CONF:
    case _SC_NPROCESSORS_ONLN:
        usys_system_info(&info);
        return info.cpus;
    default:
        return posix_failure(-EINVAL);
    }
}
