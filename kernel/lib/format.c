#include <lib/base.h>

struct sink {
    char *at;
    char *last;
};

static void put(struct sink *out, char c)
{
    if (out->at < out->last)
        *out->at++ = c;
}

/* Names and log lines come from processes, which must not be able to forge a line of the log. */
static void put_text(struct sink *out, const char *text, size_t most)
{
    for (size_t i = 0; i < most && text[i]; i++)
        put(out, (char)((uint8_t)text[i] < ' ' ? '?' : text[i]));
}

static void put_number(struct sink *out, uint64_t value, unsigned base)
{
    if (value >= base)
        put_number(out, value / base, base);
    put(out, "0123456789abcdef"[value % base]);
}

size_t format_list(char *out, size_t size, const char *format, va_list arguments)
{
    struct sink sink = {out, out + size - 1};

    for (; *format; format++) {
        if (*format != '%') {
            put(&sink, *format);
            continue;
        }
        size_t most = SIZE_MAX;
        if (*++format == '.') {
            most = (size_t)va_arg(arguments, int);
            format += 2;
        }
        bool is_long = *format == 'l';
        format += is_long;
        if (*format == 's') {
            put_text(&sink, va_arg(arguments, const char *), most);
            continue;
        }
        uint64_t value = is_long ? va_arg(arguments, uint64_t) : va_arg(arguments, unsigned);
        bool is_negative = *format == 'd' && (int)value < 0;
        put_text(&sink, "-", is_negative);
        put_number(&sink, is_negative ? (uint32_t)-value : value, *format == 'x' ? 16 : 10);
    }
    *sink.at = '\0';
    return (size_t)(sink.at - out);
}

size_t format_text(char *out, size_t size, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    size_t length = format_list(out, size, format, arguments);
    va_end(arguments);
    return length;
}
