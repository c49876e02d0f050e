#include <arch/log.h>

void log_report(const char *format, ...)
{
    char line[400];
    va_list arguments;
    size_t length = format_text(line, sizeof(line), "chcore: ");

    va_start(arguments, format);
    length += format_list(line + length, sizeof(line) - length, format, arguments);
    va_end(arguments);
    line[length++] = '\n';
    serial_write(SERIAL_LOG, line, length);
}
