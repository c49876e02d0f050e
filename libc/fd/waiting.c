#include "fd/waiting.h"

#include <fcntl.h>

void waiting_hand_over(struct file *file, waiting_call *call)
{
    if (file->flags & O_NONBLOCK && call(file, NET_WAITING_OFF) >= 0)
        file_change_flags(file, O_NONBLOCK, 0);
}

/* If the server has died, no call waits any more, and each process keeps the flag for itself. */
int waiting_change_flags(struct file *file, int mask, int flags, waiting_call *call)
{
    enum net_waiting wanted = flags & O_NONBLOCK ? NET_WAITING_OFF : NET_WAITING_ON;
    long waiting = call(file, mask & O_NONBLOCK ? wanted : NET_WAITING_UNCHANGED);

    if (waiting < 0)
        return file_change_flags(file, mask, flags);
    return file_change_flags(file, mask, flags & ~O_NONBLOCK) |
           (waiting == NET_WAITING_OFF ? O_NONBLOCK : 0);
}
