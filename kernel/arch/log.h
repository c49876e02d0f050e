/* The kernel's log, a line at a time. For the formats, see format_text. */
#pragma once

#include <lib/base.h>

__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);
