/*
 * Cancellation points. Only a program that calls pthread_cancel links cancel/request.c, and no
 * other pays for them. The library's own calls of read, write and the rest are never points, so a
 * thread is not cancelled while it holds one of the library's locks. handler/guarded.h lists them.
 */
#pragma once

/* Ends the thread if it has been cancelled and allows that. */
void cancel_if_due(void) __attribute__((weak));

/* For a wait that has something to put right first, and so cannot be on that list. */
static inline void cancellation_point(void)
{
    if (cancel_if_due)
        cancel_if_due();
}
