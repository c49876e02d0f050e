#pragma once

/* Flushes every stream that is being written, without waiting for a thread blocked in a read. */
void stdio_flush_output(void);
