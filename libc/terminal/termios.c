/* The terminal calls, over ioctl(). Output is never queued, so there is none to drain or drop. */
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <chcore/posix.h>

int tcgetattr(int fd, struct termios *modes)
{
    return ioctl(fd, TCGETS, modes);
}

int isatty(int fd)
{
    struct termios modes;

    return tcgetattr(fd, &modes) == 0;
}

int tcsetattr(int fd, int when, const struct termios *modes)
{
    if (when < TCSANOW || when > TCSAFLUSH)
        return (int)posix_failure(-EINVAL);
    if (ioctl(fd, TCSETS, modes) < 0)
        return -1;
    return when == TCSAFLUSH ? tcflush(fd, TCIFLUSH) : 0;
}

int tcflush(int fd, int queue)
{
    if (queue < TCIFLUSH || queue > TCIOFLUSH)
        return (int)posix_failure(-EINVAL);
    if (queue == TCOFLUSH)
        return isatty(fd) ? 0 : -1;
    return ioctl(fd, TCFLSH, NULL);
}

void cfmakeraw(struct termios *modes)
{
    modes->c_iflag &= ~ICRNL;
    modes->c_lflag &= ~(ICANON | ECHO);
    modes->c_cc[VMIN] = 1;
    modes->c_cc[VTIME] = 0;
}
