/* The terminal calls, over ioctl(). Output is never queued, so there is none to drain or drop. */
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <chcore/posix.h>

#define CONSOLE_PATH "/dev/console"
#define CONTROLLING_PATH "/dev/tty"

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

int tcdrain(int fd)
{
    return isatty(fd) ? 0 : -1;
}

speed_t cfgetispeed(const struct termios *modes)
{
    return modes->c_ispeed;
}

speed_t cfgetospeed(const struct termios *modes)
{
    return modes->c_ospeed;
}

static int set_speed(speed_t *field, speed_t speed)
{
    if (speed > B38400 && speed != B57600 && speed != B115200)
        return (int)posix_failure(-EINVAL);
    *field = speed;
    return 0;
}

int cfsetispeed(struct termios *modes, speed_t speed)
{
    return set_speed(&modes->c_ispeed, speed);
}

int cfsetospeed(struct termios *modes, speed_t speed)
{
    return set_speed(&modes->c_ospeed, speed);
}

int ttyname_r(int fd, char *name, size_t size)
{
    if (!isatty(fd))
        return errno;
    return strlcpy(name, CONSOLE_PATH, size) < size ? 0 : ERANGE;
}

char *ttyname(int fd)
{
    static char name[sizeof(CONSOLE_PATH)];

    return ttyname_r(fd, name, sizeof(name)) == 0 ? name : NULL;
}

char *ctermid(char *name)
{
    static char own[sizeof(CONTROLLING_PATH)];

    return memcpy(name ? name : own, CONTROLLING_PATH, sizeof(own));
}
