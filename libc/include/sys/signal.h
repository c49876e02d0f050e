/* newlib's, and the flags that sigaction takes here. docs/libc.md says how signals arrive. */
#pragma once

#include_next <sys/signal.h>

#define SA_RESTART 0x10   /* Ctrl-C does not make a read of the console fail with EINTR */
#define SA_RESETHAND 0x20 /* the action becomes the default as the handler is entered */
#define SA_NODEFER 0x40   /* the signal is not blocked while its handler runs */

/* newlib's shift an int, which overflows for signal 31. */
#if __POSIX_VISIBLE
#undef sigaddset
#undef sigdelset
#undef sigismember
#define sigaddset(set, number) (*(set) |= 1UL << (number), 0)
#define sigdelset(set, number) (*(set) &= ~(1UL << (number)), 0)
#define sigismember(set, number) ((int)(*(set) >> (number)&1))
#endif
