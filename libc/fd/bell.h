/*
 * The process's bells (<chcore/board.h>). An epoll has one for as long as it lasts, and a thread
 * that sleeps in poll or epoll_wait has one while it does.
 */
#pragma once

#include <chcore/board.h>

/* Gives a bell that nobody else has, or -ENOMEM. The first may take the kept set's from it. */
int bell_take(void);
int bell_take_spare(void);
void bell_return(int bell);

/* Only bell.c changes these. */
extern uint64_t bells_with_notification;
extern cap_t bell_notifications[BOARD_BELLS];

cap_t bell_make_notification(int bell) __attribute__((cold));

/* The bell's notification, which is made on first use and then kept; or -ENOMEM. */
static inline cap_t bell_notification(int bell)
{
    return __atomic_load_n(&bells_with_notification, __ATOMIC_ACQUIRE) >> bell & 1
               ? bell_notifications[bell]
               : bell_make_notification(bell);
}

/* The bell that has this notification. */
int bell_of(cap_t notification);

/* Wakes the threads that sleep on these bells, a bit for each. */
void bells_ring(uint64_t bells);

/* In the child of a fork, which has no notification yet, and of the bells only those in `kept`. */
void bells_after_fork(uint64_t kept);
