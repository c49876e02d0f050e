/*
 * The 16550 serial ports. COM1 is the console; the log goes there too, or with log=com2 to COM2.
 *
 * A real port needs 35 ms for a long line, and nobody may hold the kernel's lock for that long. So
 * what a port does not take at once is queued, and the scheduler sends it on.
 */
#pragma once

#include <lib/base.h>

#define CONSOLE_LINE 4
#define COM2_LINE 3

/* About how long a port needs for the bytes that it takes at once. */
#define SERIAL_POLL_NS 1000000

enum serial_stream {
    SERIAL_CONSOLE,
    SERIAL_LOG,
};

void serial_init(void);
uint16_t serial_log_port(void);

/* Never waits. If the queue has no room for all of the bytes, none is written. */
void serial_write(enum serial_stream stream, const char *bytes, size_t size);

/* Sends what the stream's port will take now, and gives how many bytes are still queued. */
size_t serial_send(enum serial_stream stream);

/* Waits until everything is sent. */
void serial_flush(void);

/* The next byte from the console, or -1. */
int serial_read_console(void);

/* With the boot option power=com2, a byte at COM2 asks for power-off. It is never taken away. */
bool serial_asks_power_off(void);
