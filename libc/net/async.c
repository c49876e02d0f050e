/*
 * A thread waits on an epoll that has no descriptor, and sends the signals. Each file's watch there
 * is all of its state: the owner is its data, and it wants nothing while FIOASYNC is off.
 */
#include "net/async.h"

#include <signal.h>
#include <unistd.h>

#include "base/fork.h"
#include "fd/epoll.h"

#define NO_DESCRIPTOR (-1)

/* These are under `lock`. The child of a fork has the epoll, but not the thread. */
static struct lock lock ZEROED_BY_FORK;
static struct epoll *epoll;
static pid_t process_with_thread;

static _Noreturn void send_signals(void)
{
    for (;;) {
        struct epoll_event event;
        int result = epoll_await(epoll, &event, 1, DEADLINE_NEVER);

        if (result == 1 && event.data.fd)
            kill(event.data.fd, SIGIO);
        else if (result == -ENOMEM)
            sleep(1);
    }
}

/* Not a POSIX thread, so it takes no signal itself. */
static int start_thread(void)
{
    if (process_with_thread == getpid())
        return 0;
    cap_t thread = (cap_t)usys_thread_create((uintptr_t)send_signals, 0);
    if (thread < 0)
        return thread;
    usys_cap_close(thread);
    process_with_thread = getpid();
    return 0;
}

static int change_watch(struct file *file, enum fd_async what, int value)
{
    struct watch *watch = watch_find(epoll, NO_DESCRIPTOR, file);

    if (!watch) {
        int error = watch_add(epoll, NO_DESCRIPTOR, file, &(struct epoll_event){EPOLLET, {0}});
        if (error)
            return error;
        watch = watch_find(epoll, NO_DESCRIPTOR, file);
        watch->wanted = 0;
    }
    if (what == FD_ASYNC_SET_OWNER)
        watch->data.fd = value;
    else if (what == FD_ASYNC_SWITCH)
        watch->wanted = value ? POLLIN | POLLERR | POLLHUP : 0;
    watch_listen(watch);
    return what == FD_ASYNC_GET_OWNER ? watch->data.fd : 0;
}

/* It gives an owner as its own result, so the owner cannot be a group, which would be negative. */
int async_control(struct file *file, enum fd_async what, int value)
{
    int result = what == FD_ASYNC_SET_OWNER && value < 0 ? -EINVAL : board_join(file);

    lock_acquire(&lock);
    if (result == 0 && !epoll)
        result = epoll_new(&epoll);
    if (result == 0 && what == FD_ASYNC_SWITCH && value)
        result = start_thread();
    if (result == 0) {
        lock_acquire(&epoll_lock);
        result = change_watch(file, what, value);
        lock_release(&epoll_lock);
    }
    lock_release(&lock);
    return result;
}
