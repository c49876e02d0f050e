/* newlib's, with waitid and the calls that also tell what a child has used. */
#pragma once

#include_next <sys/wait.h>

#define WCONTINUED 8
#define __WCONTINUED_STATUS 0xffff
#define WIFCONTINUED(status) ((status) == __WCONTINUED_STATUS)

#if __POSIX_VISIBLE
#include <signal.h>

#define WSTOPPED WUNTRACED
#define WEXITED 4
#define WNOWAIT 16

typedef enum {
    P_ALL,
    P_PID,
    P_PGID
} idtype_t;

int waitid(idtype_t kind, id_t id, siginfo_t *info, int options);
#endif

#if __MISC_VISIBLE
#define WCOREDUMP(status) ((status)&0x80) /* never set, as no core file is written */

struct rusage;

pid_t wait3(int *status, int options, struct rusage *usage);
pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage);
#endif
