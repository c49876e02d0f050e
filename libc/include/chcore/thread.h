/* For threads that are made with usys_thread_create. Those of pthread_create need nothing. */
#pragma once

/*
 * Gives the calling thread its _Thread_local variables and the stack protector's guard. It must
 * come before any function that uses either, so compile the thread's entry without the protector.
 */
void thread_pointer_set_up(void);
