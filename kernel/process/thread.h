/* Making a thread, sending it elsewhere, and ending it. */
#pragma once

#include <ipc/call.h>

/* Ready to run. The caller gets no reference: threads[] holds one until the thread ends. */
long thread_create(struct cap_group *home, uintptr_t entry, uintptr_t argument,
                   struct thread **thread);

/* Takes it out of every queue and every process. It pauses each process that it has been in. */
void thread_end(struct thread *thread);

/* Has a thread that is stopped, or the current one, go on there with its `words`. */
void thread_send(struct thread *thread, struct landing to);

/* Makes its saved state that of a thread that starts at home, with FS at its thread pointer. */
void thread_reset_fpu(struct thread *thread);
