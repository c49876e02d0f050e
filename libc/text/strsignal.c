/* The text of each signal, which is the one that users know from Linux. */
#include <reent.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

char *strsignal(int number)
{
    char *unknown = _REENT_SIGNAL_BUF(_REENT);

    /* clang-format off */
    switch (number) {
    case SIGHUP: return "Hangup";
    case SIGINT: return "Interrupt";
    case SIGQUIT: return "Quit";
    case SIGILL: return "Illegal instruction";
    case SIGTRAP: return "Trace/breakpoint trap";
    case SIGABRT: return "Aborted";
    case SIGBUS: return "Bus error";
    case SIGFPE: return "Floating point exception";
    case SIGKILL: return "Killed";
    case SIGUSR1: return "User defined signal 1";
    case SIGSEGV: return "Segmentation fault";
    case SIGUSR2: return "User defined signal 2";
    case SIGPIPE: return "Broken pipe";
    case SIGALRM: return "Alarm clock";
    case SIGTERM: return "Terminated";
    case SIGCHLD: return "Child exited";
    case SIGCONT: return "Continued";
    case SIGSTOP: return "Stopped (signal)";
    case SIGTSTP: return "Stopped";
    case SIGTTIN: return "Stopped (tty input)";
    case SIGTTOU: return "Stopped (tty output)";
    case SIGURG: return "Urgent I/O condition";
    case SIGXCPU: return "CPU time limit exceeded";
    case SIGXFSZ: return "File size limit exceeded";
    case SIGVTALRM: return "Virtual timer expired";
    case SIGPROF: return "Profiling timer expired";
    case SIGWINCH: return "Window changed";
    case SIGPOLL: return "I/O possible";
    case SIGSYS: return "Bad system call";
    case SIGEMT: return "EMT trap";
    case SIGLOST: return "Resource lost";
    /* clang-format on */
    default:
        snprintf(unknown, _REENT_SIGNAL_SIZE,
                 number >= SIGRTMIN && number <= SIGRTMAX ? "Real-time signal %d"
                                                          : "Unknown signal %d",
                 number >= SIGRTMIN && number <= SIGRTMAX ? number - SIGRTMIN : number);
        return unknown;
    }
}
