#include <unistd.h>

#include "pipe/pipe_file.h"

int pipe2(int fds[2], int flags)
{
    struct pipe_pair pair = {0};
    struct link *link = NULL;

    if (flags & ~(O_CLOEXEC | O_NONBLOCK))
        return (int)posix_failure(-EINVAL);
    long result = PIPE_OPEN(&link, create, NULL, &pair);
    if (result == 0)
        result = pipe_files_install(link, &pair, FD_KIND_PIPE, 0, flags, fds);
    return (int)posix_result(result);
}

int pipe(int fds[2])
{
    return pipe2(fds, 0);
}
