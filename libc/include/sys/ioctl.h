/* ioctl(). A request that the descriptor's kind does not know fails with ENOTTY. */
#pragma once

struct winsize {
    unsigned short ws_row;
    unsigned short ws_col;
    unsigned short ws_xpixel;
    unsigned short ws_ypixel;
};

#define TCGETS 0x5401     /* struct termios * */
#define TCSETS 0x5402     /* const struct termios * */
#define TCFLSH 0x540b     /* drops pending input */
#define TIOCOUTQ 0x5411   /* int *: bytes that a socket's peer has yet to acknowledge */
#define TIOCGWINSZ 0x5413 /* struct winsize *: 24 by 80, until this process sets another */
#define TIOCSWINSZ 0x5414 /* const struct winsize * */
#define FIONREAD 0x541b   /* int *: bytes that can be read now */
#define FIONBIO 0x5421    /* const int *: sets or clears O_NONBLOCK */
#define FIOASYNC \
    0x5452 /* const int *: whether input sends SIGIO to the owner that F_SETOWN names */

int ioctl(int fd, unsigned long request, ...);
