/* The texts of errors and signals. */
#include <limits.h>
#include <signal.h>

#include "answers.h"

int __xpg_strerror_r(int number, char *buffer, size_t size);

ANSWERS(error_texts)
{
    static const int numbers[] = {0,
                                  -1,
                                  31000,
                                  INT_MIN,
                                  EPERM,
                                  ENOENT,
                                  ESRCH,
                                  EINTR,
                                  EIO,
                                  ENXIO,
                                  E2BIG,
                                  ENOEXEC,
                                  EBADF,
                                  ECHILD,
                                  EAGAIN,
                                  ENOMEM,
                                  EACCES,
                                  EFAULT,
                                  EBUSY,
                                  EEXIST,
                                  EXDEV,
                                  ENODEV,
                                  ENOTDIR,
                                  EISDIR,
                                  EINVAL,
                                  ENFILE,
                                  EMFILE,
                                  ENOTTY,
                                  ETXTBSY,
                                  EFBIG,
                                  ENOSPC,
                                  ESPIPE,
                                  EROFS,
                                  EMLINK,
                                  EPIPE,
                                  EDOM,
                                  ERANGE,
                                  EDEADLK,
                                  ENAMETOOLONG,
                                  ENOLCK,
                                  ENOSYS,
                                  ENOTEMPTY,
                                  ELOOP,
                                  ENOMSG,
                                  EIDRM,
                                  ENOSTR,
                                  ENODATA,
                                  ETIME,
                                  ENOSR,
                                  ENOLINK,
                                  EPROTO,
                                  EMULTIHOP,
                                  EBADMSG,
                                  EOVERFLOW,
                                  EILSEQ,
                                  ENOTSOCK,
                                  EDESTADDRREQ,
                                  EMSGSIZE,
                                  EPROTOTYPE,
                                  ENOPROTOOPT,
                                  EPROTONOSUPPORT,
                                  EOPNOTSUPP,
                                  EPFNOSUPPORT,
                                  EAFNOSUPPORT,
                                  EADDRINUSE,
                                  EADDRNOTAVAIL,
                                  ENETDOWN,
                                  ENETUNREACH,
                                  ENETRESET,
                                  ECONNABORTED,
                                  ECONNRESET,
                                  ENOBUFS,
                                  EISCONN,
                                  ENOTCONN,
                                  ETOOMANYREFS,
                                  ETIMEDOUT,
                                  ECONNREFUSED,
                                  EHOSTDOWN,
                                  EHOSTUNREACH,
                                  EALREADY,
                                  EINPROGRESS,
                                  ESTALE,
                                  EDQUOT,
                                  ECANCELED,
                                  EOWNERDEAD,
                                  ENOTRECOVERABLE,
                                  ENOTSUP};

    for (size_t i = 0; i < COUNT(numbers); i++) {
        char buffer[64];
        size_t size = below(2) ? sizeof(buffer) : 8;

        answer("strerror: %s", strerror(numbers[i]));
        answer("GNU's strerror_r: %s", strerror_r(numbers[i], buffer, size));
        int error = __xpg_strerror_r(numbers[i], buffer, size);
        answer("POSIX's strerror_r: %s, %s", buffer, error_name(error));
    }
}

ANSWERS(signal_texts)
{
    static const int numbers[] = {0,        99,      SIGHUP,  SIGINT,  SIGQUIT, SIGILL,    SIGTRAP,
                                  SIGABRT,  SIGBUS,  SIGFPE,  SIGKILL, SIGUSR1, SIGSEGV,   SIGUSR2,
                                  SIGPIPE,  SIGALRM, SIGTERM, SIGCHLD, SIGCONT, SIGSTOP,   SIGTSTP,
                                  SIGTTIN,  SIGTTOU, SIGURG,  SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF,
                                  SIGWINCH, SIGPOLL, SIGSYS};

    for (size_t i = 0; i < COUNT(numbers); i++)
        answer("strsignal: %s", strsignal(numbers[i]));
}
