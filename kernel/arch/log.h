/* The kernel's log, a line at a time. For the formats, see format_text. */
#pragma once

#include <arch/serial.h>

/* For a line that any process can provoke. It never waits, and is dropped if the queue is full. */
__attribute__((format(printf, 1, 2))) void log_report(const char *format, ...);

/* Returns when the line and all earlier output have been sent: the machine may be about to stop. */
#define log_line(...) (serial_flush(), log_report(__VA_ARGS__), serial_flush())
