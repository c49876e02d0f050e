/*
 * The console's input modes, which each process has to itself. ICANON, ECHO, ICRNL, VERASE, VKILL,
 * VEOF, VMIN (0 or 1) and VTIME take effect. The rest exists so that programs for other terminals
 * compile; tcgetattr shows that it keeps its fixed values.
 */
#pragma once

typedef unsigned char cc_t;
typedef unsigned int tcflag_t;
typedef unsigned int speed_t;

#define VERASE 0
#define VKILL 1
#define VEOF 2
#define VMIN 3
#define VTIME 4
#define VINTR 5
#define VQUIT 6
#define VSUSP 7
#define VSTART 8
#define VSTOP 9
#define VEOL 10
#define NCCS 11

struct termios {
    tcflag_t c_iflag;
    tcflag_t c_oflag;
    tcflag_t c_cflag;
    tcflag_t c_lflag;
    cc_t c_cc[NCCS];
    speed_t c_ispeed;
    speed_t c_ospeed;
};

#define IGNBRK 0x001
#define BRKINT 0x002
#define IGNPAR 0x004
#define PARMRK 0x008
#define INPCK 0x010
#define ISTRIP 0x020
#define INLCR 0x040
#define IGNCR 0x080
#define ICRNL 0x100
#define IXON 0x400
#define IXANY 0x800
#define IXOFF 0x1000

#define OPOST 0x001
#define ONLCR 0x004
#define OCRNL 0x008
#define ONOCR 0x010
#define ONLRET 0x020

#define CSIZE 0x030
#define CS5 0x000
#define CS6 0x010
#define CS7 0x020
#define CS8 0x030
#define CSTOPB 0x040
#define CREAD 0x080
#define PARENB 0x100
#define PARODD 0x200
#define HUPCL 0x400
#define CLOCAL 0x800

#define ISIG 0x001
#define ICANON 0x002
#define ECHO 0x008
#define ECHOE 0x010
#define ECHOK 0x020
#define ECHONL 0x040
#define NOFLSH 0x080
#define TOSTOP 0x100
#define IEXTEN 0x8000

#define B0 0
#define B50 1
#define B75 2
#define B110 3
#define B134 4
#define B150 5
#define B200 6
#define B300 7
#define B600 8
#define B1200 9
#define B1800 10
#define B2400 11
#define B4800 12
#define B9600 13
#define B19200 14
#define B38400 15
#define B57600 0x1001
#define B115200 0x1002

#define TCSANOW 0
#define TCSADRAIN 1
#define TCSAFLUSH 2

#define TCIFLUSH 0
#define TCOFLUSH 1
#define TCIOFLUSH 2

int tcgetattr(int fd, struct termios *modes);
int tcsetattr(int fd, int when, const struct termios *modes);
int tcflush(int fd, int queue);
void cfmakeraw(struct termios *modes);
int tcdrain(int fd);
speed_t cfgetispeed(const struct termios *modes);
speed_t cfgetospeed(const struct termios *modes);
int cfsetispeed(struct termios *modes, speed_t speed);
int cfsetospeed(struct termios *modes, speed_t speed);
