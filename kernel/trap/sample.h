/*
 * Whose time it was. Gates read no clock, so the timer's ticks are charged to whichever process
 * they find the thread in; and a server that they keep finding in one call is spinning.
 */
#pragma once

#include <object/thread.h>
#include <sched/next.h>

/*
 * Charges this CPU's ticks to the thread's process, which must be known for certain: a tick that
 * lands in a gate waits for the gate's end. Ends the process if it has passed its spin deadline.
 * It also ends the thread's home if that is overdrawn. A safe point comes first.
 */
struct next sample_thread(struct thread *thread);
