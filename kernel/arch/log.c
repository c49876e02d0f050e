#include <arch/log.h>
#include <arch/serial.h>

static void write_line(const char *format, va_list arguments)
{
    char line[400];
    size_t length = format_text(line, sizeof(line), "chcore: ");

    length += format_list(line + length, sizeof(line) - length, format, arguments);
    line[length++] = '\n';
    serial_write(SERIAL_LOG, line, length);
}

void log_line(const char *format, ...)
{
    va_list arguments;

    serial_flush();
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
    serial_flush();
}

void log_report(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}
