/* Making a thread, sending it elsewhere, and ending it. */
#pragma once

#include <object/thread.h>

/* Ready to run. The caller gets no reference: threads[] holds one until the thread ends. */
long thread_create(struct cap_group *home, uintptr_t entry, uintptr_t argument,
                   struct thread **thread);

/* Takes it out of every queue and every process. Its index is then free. */
void thread_end(struct thread *thread);

/* Sends it on, wherever it was stopped, as if a call in `group` had just returned `result`. */
void thread_redirect(struct thread *thread, struct cap_group *group, uintptr_t rip, uintptr_t rsp,
                     long result);
