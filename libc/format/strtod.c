/* strtod and its relatives, on musl's scanner. It rounds once, in the current direction. */
#include <errno.h>
#include <stdlib.h>

#include "format/number.h"

enum type {
    FLOAT,
    DOUBLE,
    LONG_DOUBLE
};

static long double scan(struct engine_stream *stream, enum type type)
{
    int error = errno;
    long double value = __floatscan(stream, (int)type, true);

    /* musl reports EINVAL for a text with no number, which programs for Linux do not expect. */
    if (!number_length(stream))
        errno = error;
    return value;
}

static long double from_text(const char *text, char **end, enum type type)
{
    struct engine_stream stream;

    number_begin(&stream, text);
    long double value = scan(&stream, type);
    number_end(&stream, text, end);
    return value;
}

static long double from_wide_text(const wchar_t *text, wchar_t **end, enum type type)
{
    struct engine_stream stream;

    wide_number_begin(&stream, text);
    long double value = scan(&stream, type);
    wide_number_end(&stream, text, end);
    return value;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses */
/* Every locale writes numbers alike, and newlib's `reent` is always the calling thread's. */
#define DEFINE(name, result, character, convert, type)                                        \
    result name(const character *text, character **end)                                       \
    {                                                                                         \
        return (result)convert(text, end, type);                                              \
    }                                                                                         \
    result name##_l(const character *text, character **end, locale_t locale __unused)         \
    {                                                                                         \
        return (result)convert(text, end, type);                                              \
    }                                                                                         \
    result _##name##_r(struct _reent *reent __unused, const character *text, character **end) \
    {                                                                                         \
        return (result)convert(text, end, type);                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE(strtof, float, char, from_text, FLOAT)
DEFINE(strtod, double, char, from_text, DOUBLE)
DEFINE(strtold, long double, char, from_text, LONG_DOUBLE)
DEFINE(wcstof, float, wchar_t, from_wide_text, FLOAT)
DEFINE(wcstod, double, wchar_t, from_wide_text, DOUBLE)
DEFINE(wcstold, long double, wchar_t, from_wide_text, LONG_DOUBLE)
