/* Parents, process groups and sessions, which procmgr keeps. */
#include <unistd.h>

#include <chcore/posix.h>

#include "ipc/procmgr.h"

static long family_of(pid_t pid, struct procmgr_family *family)
{
    struct procmgr_cursor request = {.pid = pid ? (uint32_t)pid : process_page()->pid};

    return PROCMGR_CALL(family, &request, family, NULL);
}

pid_t getppid(void)
{
    struct procmgr_family family = {0};

    family_of(0, &family);
    return (pid_t)family.parent;
}

pid_t getpgid(pid_t pid)
{
    struct procmgr_family family = {0};
    long result = family_of(pid, &family);

    return (pid_t)posix_result(result < 0 ? result : family.process_group);
}

pid_t getpgrp(void)
{
    return getpgid(0);
}

pid_t getsid(pid_t pid)
{
    struct procmgr_family family = {0};
    long result = family_of(pid, &family);

    return (pid_t)posix_result(result < 0 ? result : family.session);
}

int setpgid(pid_t pid, pid_t group)
{
    struct procmgr_regroup request = {pid ? (uint32_t)pid : process_page()->pid, (uint32_t)group};

    return (int)posix_result(group < 0 ? -EINVAL : PROCMGR_CALL(set_group, &request, NULL, NULL));
}

int setpgrp(void)
{
    return setpgid(0, 0);
}

pid_t setsid(void)
{
    return (pid_t)posix_result(PROCMGR_CALL(new_session, NULL, NULL, NULL));
}

static int check_terminal(int fd)
{
    return isatty(fd) ? 0 : errno == EBADF ? -EBADF : -ENOTTY;
}

pid_t tcgetpgrp(int fd)
{
    struct procmgr_regroup request = {0};
    long result = check_terminal(fd);

    return (pid_t)posix_result(result < 0 ? result
                                          : PROCMGR_CALL(foreground, &request, NULL, NULL));
}

int tcsetpgrp(int fd, pid_t group)
{
    struct procmgr_regroup request = {.process_group = (uint32_t)group};
    long result = group <= 0 ? -EINVAL : check_terminal(fd);

    if (result == 0)
        result = PROCMGR_CALL(foreground, &request, NULL, NULL);
    return result < 0 ? (int)posix_failure(result) : 0;
}
