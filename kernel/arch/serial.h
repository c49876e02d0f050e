/* The 16550 serial ports. COM1 is the console; the log goes there too, or with log=com2 to COM2. */
#pragma once

#include <lib/base.h>

#define CONSOLE_LINE 4

void serial_init(void);
void serial_write_console(const char *bytes, size_t size);
void serial_write_log(const char *bytes, size_t size);
uint16_t serial_log_port(void);

/* The next byte from the console, or -1. */
int serial_read_console(void);
