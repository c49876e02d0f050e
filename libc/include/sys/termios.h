/*
 * The console's input modes, which each process has to itself. ICANON, ECHO, ICRNL, VERASE, VKILL,
 * VEOF, VMIN (0 or 1) and VTIME take effect. The other flags exist so that the usual way to ask for
 * raw mode compiles; tcgetattr shows that they keep their fixed values.
 */
#pragma once

typedef unsigned char cc_t;
typedef unsigned int tcflag_t;

enum {
    VERASE,
    VKILL,
    VEOF,
    VMIN,
    VTIME,
    NCCS,
};

struct termios {
    tcflag_t c_iflag;
    tcflag_t c_oflag;
    tcflag_t c_cflag;
    tcflag_t c_lflag;
    cc_t c_cc[NCCS];
};

#define BRKINT 0x002
#define INPCK 0x010
#define ISTRIP 0x020
#define INLCR 0x040
#define IGNCR 0x080
#define ICRNL 0x100
#define IXON 0x400

#define OPOST 0x001

#define CSIZE 0x030
#define CS8 0x030
#define PARENB 0x100

#define ISIG 0x001
#define ICANON 0x002
#define ECHO 0x008
#define ECHONL 0x040
#define IEXTEN 0x8000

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
