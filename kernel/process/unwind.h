/* Ending a call that cannot simply return, because a process has died or has lied. */
#pragma once

#include <object/thread.h>

/* Never mapped. A thread is sent here when its home has erased its own way back. */
#define SLOT_LOST_THREAD 0x1000

/*
 * Takes the thread out of `group` and gives `result` to its caller. Callers that are dead are
 * passed over, and the next gets -EOWNERDEAD; with none left the thread ends. With no `group`, the
 * last call that the thread's home can vouch for fails.
 */
void unwind_calls(struct thread *thread, struct cap_group *group, long result);
