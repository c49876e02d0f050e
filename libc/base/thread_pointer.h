/*
 * _Thread_local, and the stack protector's guard, which compiled code reaches through FS. Each
 * thread has them in its area, around AREA_THREAD_POINTER. In a program that has not declared
 * USES_FS none of this does anything.
 */
#pragma once

#include <chcore/ipc.h>

/* For _start, after the relocations. Gives NULL, or why the program cannot run. */
const char *thread_pointer_prepare(uint64_t (*draw_guard)(void));

/* What to register in place of a server's handler, so that visiting threads are set up too. */
ipc_handler *thread_pointer_wrap(ipc_handler *handler);
