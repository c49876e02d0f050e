/* ioctl(). A request that the descriptor's kind does not know fails with ENOTTY. */
#pragma once

#define TCGETS 0x5401   /* struct termios * */
#define TCSETS 0x5402   /* const struct termios * */
#define TCFLSH 0x540b   /* drops pending input */
#define TIOCOUTQ 0x5411 /* int *: bytes that a socket's peer has yet to acknowledge */
#define FIONREAD 0x541b /* int *: bytes that can be read now */
#define FIONBIO 0x5421  /* const int *: sets or clears O_NONBLOCK */

int ioctl(int fd, unsigned long request, ...);
