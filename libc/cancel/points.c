/*
 * The cancellation points. In a program that links this file, the linker gives each of these names
 * to `point_NAME` (see make_sysroot.py), while the library goes on calling the plain function.
 *
 * None of them takes or gives a floating-point number, so six words carry any one's arguments.
 * Waits for a condition or a thread look for themselves.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>

#include "thread/cancel.h"

typedef long word;

const char cancel_points;

#define POINT(name, did_nothing)                                      \
    word plain_##name(word, ...) __asm__(#name);                      \
    word point_##name(word a, word b, word c, word d, word e, word f) \
    {                                                                 \
        cancel_if_due();                                              \
        word result = plain_##name(a, b, c, d, e, f);                 \
        if (did_nothing)                                              \
            cancel_if_due();                                          \
        return result;                                                \
    }

/* What a call has done must reach its caller, so afterwards only an interrupted one acts. */
#define CALL(name) POINT(name, (int)result == -1 && errno == EINTR)

/* These leave nothing behind that would be lost. */
#define WAIT(name) POINT(name, true)

/* clang-format off */
CALL(accept)
CALL(accept4)
CALL(close)
CALL(connect)
CALL(creat)
CALL(epoll_pwait)
CALL(epoll_wait)
CALL(fdatasync)
CALL(fsync)
CALL(lockf)
CALL(open)
CALL(openat)
CALL(pread)
CALL(pwrite)
CALL(read)
CALL(readv)
CALL(recv)
CALL(recvfrom)
CALL(recvmsg)
CALL(sem_timedwait)
CALL(sem_wait)
CALL(send)
CALL(sendmsg)
CALL(sendto)
CALL(system)
CALL(wait)
CALL(wait3)
CALL(wait4)
CALL(waitpid)
CALL(write)
CALL(writev)

WAIT(clock_nanosleep)
WAIT(nanosleep)
WAIT(poll)
WAIT(ppoll)
WAIT(pselect)
WAIT(select)
WAIT(sleep)
WAIT(usleep)
/* clang-format on */

/* fcntl is a point only when it waits for a lock. */
int point_fcntl(int fd, int command, word argument)
{
    if (command == F_SETLKW)
        cancel_if_due();
    int result = fcntl(fd, command, argument);
    if (command == F_SETLKW && result == -1 && errno == EINTR)
        cancel_if_due();
    return result;
}
