/* strtol and its relatives, on musl's scanner. newlib's take "0x" for no number at all. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "format/number.h"

/* The scanner takes an even limit to be that of a signed type, less one on the positive side. */
#define SIGNED (0ULL + LLONG_MIN)
#define UNSIGNED ULLONG_MAX

static unsigned long long scan(struct engine_stream *stream, int base, unsigned long long limit)
{
    int error = errno;
    unsigned long long value = __intscan(stream, (unsigned)base, true, limit);

    /* musl reports EINVAL for a text with no number too, which programs for Linux do not expect. */
    if (!number_length(stream))
        errno = base < 0 || base == 1 || base > 36 ? EINVAL : error;
    return value;
}

static unsigned long long from_text(const char *text, char **end, int base,
                                    unsigned long long limit)
{
    struct engine_stream stream;

    number_begin(&stream, text);
    unsigned long long value = scan(&stream, base, limit);
    number_end(&stream, text, end);
    return value;
}

static unsigned long long from_wide_text(const wchar_t *text, wchar_t **end, int base,
                                         unsigned long long limit)
{
    struct engine_stream stream;

    wide_number_begin(&stream, text);
    unsigned long long value = scan(&stream, base, limit);
    wide_number_end(&stream, text, end);
    return value;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses */
/* Every locale writes numbers alike, and newlib's `reent` is always the calling thread's. */
#define DEFINE(name, result, character, convert, limit)                                         \
    result name(const character *text, character **end, int base)                               \
    {                                                                                           \
        return (result)convert(text, end, base, limit);                                         \
    }                                                                                           \
    result name##_l(const character *text, character **end, int base, locale_t locale __unused) \
    {                                                                                           \
        return (result)convert(text, end, base, limit);                                         \
    }                                                                                           \
    result _##name##_r(struct _reent *reent __unused, const character *text, character **end,   \
                       int base)                                                                \
    {                                                                                           \
        return (result)convert(text, end, base, limit);                                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE(strtol, long, char, from_text, SIGNED)
DEFINE(strtoll, long long, char, from_text, SIGNED)
DEFINE(strtoimax, intmax_t, char, from_text, SIGNED)
DEFINE(strtoul, unsigned long, char, from_text, UNSIGNED)
DEFINE(strtoull, unsigned long long, char, from_text, UNSIGNED)
DEFINE(strtoumax, uintmax_t, char, from_text, UNSIGNED)
DEFINE(wcstol, long, wchar_t, from_wide_text, SIGNED)
DEFINE(wcstoll, long long, wchar_t, from_wide_text, SIGNED)
DEFINE(wcstoimax, intmax_t, wchar_t, from_wide_text, SIGNED)
DEFINE(wcstoul, unsigned long, wchar_t, from_wide_text, UNSIGNED)
DEFINE(wcstoull, unsigned long long, wchar_t, from_wide_text, UNSIGNED)
DEFINE(wcstoumax, uintmax_t, wchar_t, from_wide_text, UNSIGNED)
