#include <sys/eventfd.h>

#include <unistd.h>

#include "pipe/pipe_file.h"

_Static_assert(EFD_CLOEXEC == O_CLOEXEC && EFD_NONBLOCK == O_NONBLOCK, "these are passed on");

int eventfd(unsigned value, int flags)
{
    struct pipe_counter request = {value, flags & EFD_SEMAPHORE};
    struct pipe_ticket ticket = {0};
    struct link *link = NULL;

    if (flags & ~(EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE))
        return (int)posix_failure(-EINVAL);
    long result = PIPE_OPEN(&link, counter, &request, &ticket);
    if (result == 0)
        result =
            pipe_file_install(link, &ticket, FD_KIND_COUNTER, 0, O_RDWR | (flags & ~EFD_SEMAPHORE));
    return (int)posix_result(result);
}

int eventfd_read(int fd, eventfd_t *value)
{
    return read(fd, value, sizeof(*value)) == sizeof(*value) ? 0 : -1;
}

int eventfd_write(int fd, eventfd_t value)
{
    return write(fd, &value, sizeof(value)) == sizeof(value) ? 0 : -1;
}
