/* What a thread of pthread_create's does for itself when it is about to end. */
#pragma once

/* Runs its keys' destructors. */
void thread_keys_destroy(void);
