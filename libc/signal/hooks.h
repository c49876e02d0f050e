/*
 * What the rest of the library asks of libc/handler. These are weak, so that only a program that
 * sets an action or a mask, or cancels threads, links that folder. In any other they are NULL, and
 * procmgr alone decides what a signal does.
 */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

#define SIGNAL_HOOK __attribute__((weak))

/* Sends a signal to the calling thread, and takes its action unless it is blocked or held. */
SIGNAL_HOOK int signals_raise(int number);
/* Runs the handler of SIGABRT, if there is one, even if that is blocked or held. */
SIGNAL_HOOK void signals_abort(void);
/* Fetches what procmgr has for this process, after a call that may have made a signal for it. */
SIGNAL_HOOK void signals_collect(void);
/* Runs the handlers that are due. The thread must hold no lock of the library's. */
SIGNAL_HOOK void signals_catch_up(void);
/* Raises it only if it has a handler or is blocked. */
SIGNAL_HOOK void signals_raise_if_expected(int number);
/* After Ctrl-C has ended a read of the console: whether that read should begin again. */
SIGNAL_HOOK bool signals_outlast_break(void);
SIGNAL_HOOK sigset_t signals_own_mask(void);

/* Makes a call for the library as it would be made for the program, but never cancels it. */
SIGNAL_HOOK long signals_guard(void (*function)(void), long a, long b, long c);

#define GUARDED(function, ...)                                                                    \
    (signals_guard ? (__typeof__(function(__VA_ARGS__)))GUARD_WORDS_(function, __VA_ARGS__, 0, 0) \
                   : function(__VA_ARGS__))
#define GUARD_WORDS_(function, a, b, c, ...) \
    signals_guard((void (*)(void))(function), (long)(a), (long)(b), (long)(c))

/* The creator calls the first, and the last too if the thread could not be made. */
SIGNAL_HOOK void signals_add_thread(pthread_t thread);
SIGNAL_HOOK void signals_start_thread(pthread_t self);
SIGNAL_HOOK void signals_remove_thread(pthread_t thread);
/* For the last thread of a process that is not a server. */
SIGNAL_HOOK void signals_stop_listening(void);

/* fork and exec keep the state as it is meanwhile. The thread must hold signals. */
SIGNAL_HOOK void signals_freeze(bool freezes);
/* In the child, once it has thawed and can call procmgr. It can fail for want of a thread. */
SIGNAL_HOOK long signals_after_fork(void);
/* While frozen for an exec: gives what is pending back to procmgr, for the next program. */
SIGNAL_HOOK void signals_hand_back(void);

/*
 * For system(). The first ignores SIGINT and SIGQUIT, or puts their actions back, and gives those
 * of the two that the program ignores itself. Its callers must take turns.
 */
SIGNAL_HOOK sigset_t signals_ignore_interrupts(bool ignores);
SIGNAL_HOOK void signals_block_children(void);
SIGNAL_HOOK void signals_restore_mask(sigset_t mask);
