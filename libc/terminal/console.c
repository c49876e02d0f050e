#include "terminal/console.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "base/fork.h"
#include "fd/device.h"
#include "signal/hooks.h"
#include "system/clock.h"
#include "terminal/line.h"
#include "terminal/watch.h"

#define CONTROL(letter) ((letter) - '@')
#define DELETE 0x7f
#define VTIME_NS (100 * NS_PER_MS)

/* Never held while waiting for input. */
static struct lock line_lock ZEROED_BY_FORK;

static struct line line = {
    .modes.c_iflag = ICRNL,
    .modes.c_oflag = OPOST,
    .modes.c_cflag = CS8,
    .modes.c_lflag = ISIG | ICANON | ECHO,
    .modes.c_cc = {[VERASE] = DELETE,
                   [VKILL] = CONTROL('U'),
                   [VEOF] = CONTROL('D'),
                   [VMIN] = 1,
                   [VINTR] = CONTROL('C')},
    .modes.c_ispeed = B115200,
    .modes.c_ospeed = B115200,
};

/* A serial line does not tell the size of the window at its other end. */
static struct winsize window = {.ws_row = 24, .ws_col = 80};

static ssize_t write_all(const char *bytes, size_t size)
{
    size_t done = 0;

    while (done < size) {
        long written = usys_console_write(bytes + done, size - done);
        if (written < 0)
            return done ? (ssize_t)done : written;
        done += written;
    }
    return (ssize_t)done;
}

static void echo(const char *bytes, size_t size)
{
    write_all(bytes, size);
}

static long count_breaks(void)
{
    return usys_console_wait_break(UINT64_MAX, DEADLINE_NOW);
}

/*
 * With the lock held, gives 0 once the line is readable. It takes one byte at a time, so that what
 * was typed ahead stays in the kernel for the next program.
 */
static long await_line(deadline_t deadline)
{
    while (!line_is_readable(&line)) {
        char byte = 0;
        long result = usys_console_read(&byte, 1, DEADLINE_NOW);

        if (result > 0) {
            line_type(&line, byte, echo);
        } else if (result == -ETIMEDOUT && deadline != DEADLINE_NOW) {
            long breaks = count_breaks();
            lock_release(&line_lock);
            result = usys_console_read(NULL, 0, deadline);
            lock_acquire(&line_lock);
            if (result == -EINTR && count_breaks() != breaks)
                line_discard(&line); /* which a signal alone does not do */
        }
        if (result < 0)
            return result == -EPERM ? -EIO : result; /* as POSIX has it for a background job */
    }
    return 0;
}

static ssize_t read_locked(const struct file *file, char *bytes, size_t size)
{
    bool timed = !(line.modes.c_lflag & ICANON) && !line.modes.c_cc[VMIN];
    deadline_t deadline =
        timed ? deadline_after(line.modes.c_cc[VTIME] * VTIME_NS) : DEADLINE_NEVER;
    long result = await_line(file->flags & O_NONBLOCK ? DEADLINE_NOW : deadline);

    if (result == -ETIMEDOUT)
        return file->flags & O_NONBLOCK ? -EAGAIN : 0;
    if (result < 0)
        return result;

    size_t done = line_take(&line, bytes, size);
    while (!(line.modes.c_lflag & ICANON) && done < size && await_line(DEADLINE_NOW) == 0)
        done += line_take(&line, bytes + done, size - done);
    return (ssize_t)done;
}

static bool is_to_read_on(void)
{
    lock_release(&line_lock);
    bool reads_on = signals_outlast_break && signals_outlast_break();
    lock_acquire(&line_lock);
    return reads_on;
}

static ssize_t console_read(struct file *file, void *bytes, size_t size)
{
    if (!size)
        return 0;
    lock_acquire(&line_lock);
    ssize_t result = read_locked(file, bytes, size);
    while (result == -EINTR && is_to_read_on())
        result = read_locked(file, bytes, size);
    lock_release(&line_lock);
    return result;
}

static ssize_t console_write(struct file *file __unused, const void *bytes, size_t size)
{
    return write_all(bytes, size);
}

static int console_close(struct file *file)
{
    free(file);
    return 0;
}

static int console_fstat(struct file *file __unused, struct stat *status)
{
    device_describe(FD_KIND_CONSOLE, status);
    return 0;
}

static int set_modes(const struct termios *modes)
{
    if (!(modes->c_lflag & ICANON) && modes->c_cc[VMIN] > 1)
        return -EINVAL;
    line.modes.c_iflag = modes->c_iflag & ICRNL;
    line.modes.c_lflag = ISIG | (modes->c_lflag & (ICANON | ECHO));
    memcpy(line.modes.c_cc, modes->c_cc, VTIME + 1); /* the others are fixed */
    return 0;
}

static int control_locked(unsigned long request, void *argument)
{
    char dropped[64];

    switch (request) {
    case TCGETS:
        *(struct termios *)argument = line.modes;
        return 0;
    case TCSETS:
        return set_modes(argument);
    case TIOCGWINSZ:
        *(struct winsize *)argument = window;
        return 0;
    case TIOCSWINSZ:
        window = *(const struct winsize *)argument;
        return 0;
    case TCFLSH:
        line_discard(&line);
        while (usys_console_read(dropped, sizeof(dropped), DEADLINE_NOW) > 0)
            continue;
        return 0;
    case FIONREAD:
        *(int *)argument = await_line(DEADLINE_NOW) == 0 ? (int)line.length : 0;
        return 0;
    default:
        return -ENOTTY;
    }
}

static int console_ioctl(struct file *file __unused, unsigned long request, void *argument)
{
    lock_acquire(&line_lock);
    int result = control_locked(request, argument);
    lock_release(&line_lock);
    return result;
}

static int asked_for(const struct poll_entry *entries, size_t count)
{
    int events = 0;

    for (size_t i = 0; i < count; i++)
        events |= entries[i].events;
    return events;
}

static int console_poll(struct poll_entry *entries, size_t count, deadline_t deadline)
{
    int asked = asked_for(entries, count);
    int events = POLLOUT;
    long result = 0;
    int ready = 0;

    if (asked & POLLOUT)
        deadline = DEADLINE_NOW;
    if (asked & POLLIN) {
        lock_acquire(&line_lock);
        result = await_line(deadline);
        lock_release(&line_lock);
        if (result == -EIO)
            result = 0; /* a read would not wait either */
        events |= result == 0 ? POLLIN : 0;
    } else if (deadline != DEADLINE_NOW) {
        result = usys_sleep(deadline);
    }
    if (result < 0 && result != -ETIMEDOUT)
        return (int)result;
    for (size_t i = 0; i < count; i++) {
        entries[i].revents = (short)(entries[i].events & events);
        ready += entries[i].revents != 0;
    }
    return ready;
}

static int console_poll_arm(struct poll_entry *entries, size_t count, cap_t notification)
{
    int ready = console_poll(entries, count, DEADLINE_NOW);

    return ready == 0 && asked_for(entries, count) & POLLIN ? console_watch(notification) : ready;
}

static void console_poll_disarm(struct poll_entry *entries __unused, size_t count __unused,
                                cap_t notification)
{
    console_unwatch(notification);
}

static int console_export(struct file *file __unused, struct fd_description *description)
{
    description->kind = FD_KIND_CONSOLE;
    return 0;
}

static const struct file_ops console_ops = {
    .read = console_read,
    .write = console_write,
    .close = console_close,
    .fstat = console_fstat,
    .ioctl = console_ioctl,
    .poll = console_poll,
    .poll_arm = console_poll_arm,
    .poll_disarm = console_poll_disarm,
    .export = console_export,
};

int console_open(int flags, struct file **file)
{
    *file = malloc(sizeof(**file));
    if (!*file)
        return -ENOMEM;
    file_init(*file, &console_ops, flags);
    return 0;
}
