#pragma once

#include <stdbool.h>

/* A server outlives its last thread, to answer calls. */
extern bool process_is_server;

/* Runs the atexit handlers and the destructors that have not run yet. */
void exit_run_handlers(int status);

/* Flushes every stream that is being written, without waiting for a thread blocked in a read. */
void stdio_flush_output(void);

/* Moves files' offsets back over what streams have read ahead. No stream may be read afterwards. */
void stdio_give_back_input(void);
