/*
 * strftime and wcsftime, with the flags and conversions that Linux adds to POSIX's. newlib lacks
 * the flags (%-d), and musl lacks conversions (%k, %l, %P) and widths.
 */
#include <ctype.h>
#include <limits.h>
#include <locale.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#include "time/calendar.h"

/* The format and the result are both narrow or both wide. */
struct output {
    void *text;
    size_t size, length; /* the length goes on counting when the text is full */
    bool is_wide;
};

struct field {
    int pad;      /* the flag '_', '-', '0' or '+', or 0 */
    bool upper;   /* the flag '^' */
    bool swapped; /* the flag '#' */
    int width;
};

static void put(struct output *out, int character)
{
    if (out->length < out->size) {
        if (out->is_wide)
            ((wchar_t *)out->text)[out->length] = character;
        else
            ((char *)out->text)[out->length] = (char)character;
    }
    out->length++;
}

static void repeat(struct output *out, int character, long count)
{
    for (; count > 0 && out->length < out->size; count--)
        put(out, character);
    out->length += (size_t)MAX(count, 0);
}

static void pad_text(struct output *out, struct field field, size_t length)
{
    repeat(out, field.pad == '0' || field.pad == '+' ? '0' : ' ', field.width - (long)length);
}

/* `other_case` is what the flag '#' does to this text. */
static void put_text(struct output *out, struct field field, const char *text, size_t most,
                     int (*other_case)(int))
{
    size_t length = strnlen(text, most);
    int (*change)(int) = field.swapped ? other_case : field.upper ? toupper : NULL;

    pad_text(out, field, length);
    for (size_t i = 0; i < length; i++)
        put(out, change ? change((unsigned char)text[i]) : (unsigned char)text[i]);
}

static void put_signed(struct output *out, struct field field, int sign, unsigned long long value,
                       int digits)
{
    char reversed[20];
    int length = 0;

    do
        reversed[length++] = (char)('0' + value % 10);
    while (value /= 10);

    long padding = MAX(field.width, field.pad == '-' ? 0 : digits) - length - !!sign;
    bool with_spaces = field.pad == '_' || field.pad == '-';
    repeat(out, ' ', with_spaces ? padding : 0);
    if (sign)
        put(out, sign);
    repeat(out, '0', with_spaces ? 0 : padding);
    while (length)
        put(out, reversed[--length]);
}

static void put_number(struct output *out, struct field field, long long value, int digits)
{
    unsigned long long size = (unsigned long long)value;

    put_signed(out, field, value < 0 ? '-' : 0, value < 0 ? -size : size, digits);
}

static void put_spaced(struct output *out, struct field field, long long value, int digits)
{
    field.pad = field.pad ? field.pad : '_';
    put_number(out, field, value, digits);
}

/* With the flag '+', a year or century of more than its `usual` digits has a sign. */
static void put_year(struct output *out, struct field field, long long value, int usual, int digits)
{
    if (field.pad == '+' && value >= 0 && (field.width > usual || value > (usual == 2 ? 99 : 9999)))
        put_signed(out, field, '+', (unsigned long long)value, digits);
    else
        put_number(out, field, value, digits);
}

static long long modulo(long long value, int divisor)
{
    return (value % divisor + divisor) % divisor;
}

static int days_in(long long year)
{
    return 365 + (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

/* An ISO 8601 week begins on Monday, and belongs to the year that its Thursday is in. */
static long long iso_week(const struct tm *date, long long *year)
{
    long long thursday = date->tm_yday - modulo(date->tm_wday - 1LL, 7) + 3;

    if (thursday < 0)
        thursday += days_in(--*year);
    else if (thursday >= days_in(*year))
        thursday -= days_in((*year)++);
    return thursday / 7 + 1;
}

static void put_zone(struct output *out, struct field field, const struct tm *date)
{
    const char *name = date->tm_zone;

    if ((!name || !*name) && date->tm_isdst >= 0) {
        tzset();
        name = tzname[date->tm_isdst > 0];
    }
    put_text(out, field, name ? name : "", SIZE_MAX, tolower);
}

static void put_offset(struct output *out, struct field field, const struct tm *date)
{
    unsigned long seconds = (unsigned long)date->tm_gmtoff;
    unsigned long minutes = (date->tm_gmtoff < 0 ? -seconds : seconds) / 60;

    if (date->tm_isdst >= 0)
        put_signed(out, field, date->tm_gmtoff < 0 ? '-' : '+', minutes / 60 * 100 + minutes % 60,
                   5);
}

static void put_format(struct output *out, const void *format, bool is_wide, bool upper,
                       const struct tm *date);

static void put_expansion(struct output *out, struct field field, const char *format,
                          const struct tm *date)
{
    if (field.width) {
        struct output measure = {0};

        put_format(&measure, format, false, false, date);
        pad_text(out, field, measure.length);
    }
    put_format(out, format, false, field.upper, date);
}

/* Gives false for a conversion that it does not know. */
static bool convert(struct output *out, struct field field, int conversion, const struct tm *date)
{
    const char *weekday = (unsigned)date->tm_wday < 7 ? weekday_names[date->tm_wday] : "?";
    const char *month = (unsigned)date->tm_mon < 12 ? month_names[date->tm_mon] : "?";
    long long year = (long long)date->tm_year + YEAR_BASE, day = date->tm_yday;
    struct tm copy;

    /* clang-format off */
    switch (conversion) {
    case 'a': put_text(out, field, weekday, SHORT_NAME, toupper); break;
    case 'A': put_text(out, field, weekday, SIZE_MAX, toupper); break;
    case 'b':
    case 'h': put_text(out, field, month, SHORT_NAME, toupper); break;
    case 'B': put_text(out, field, month, SIZE_MAX, toupper); break;
    case 'C': put_year(out, field, (year - modulo(year, 100)) / 100, 2, 2); break;
    case 'd': put_number(out, field, date->tm_mday, 2); break;
    case 'e': put_spaced(out, field, date->tm_mday, 2); break;
    case 'g': iso_week(date, &year); put_number(out, field, modulo(year, 100), 2); break;
    case 'G': iso_week(date, &year); put_year(out, field, year, 4, 1); break;
    case 'H': put_number(out, field, date->tm_hour, 2); break;
    case 'I': put_number(out, field, modulo(date->tm_hour - 1LL, 12) + 1, 2); break;
    case 'j': put_number(out, field, day + 1, 3); break;
    case 'k': put_spaced(out, field, date->tm_hour, 2); break;
    case 'l': put_spaced(out, field, modulo(date->tm_hour - 1LL, 12) + 1, 2); break;
    case 'm': put_number(out, field, date->tm_mon + 1LL, 2); break;
    case 'M': put_number(out, field, date->tm_min, 2); break;
    case 'n': put_text(out, field, "\n", 1, tolower); break;
    case 'P': field.swapped = true; /* fall through */
    case 'p': put_text(out, field, date->tm_hour < 12 ? "AM" : "PM", 2, tolower); break;
    case 's': copy = *date; put_spaced(out, field, mktime(&copy), 1); break;
    case 'S': put_number(out, field, date->tm_sec, 2); break;
    case 't': put_text(out, field, "\t", 1, tolower); break;
    case 'u': put_number(out, field, modulo(date->tm_wday - 1LL, 7) + 1, 1); break;
    case 'U': put_number(out, field, (day - date->tm_wday + 7) / 7, 2); break;
    case 'V': put_number(out, field, iso_week(date, &year), 2); break;
    case 'w': put_number(out, field, date->tm_wday, 1); break;
    case 'W': put_number(out, field, (day - modulo(date->tm_wday - 1LL, 7) + 7) / 7, 2); break;
    case 'y': put_number(out, field, modulo(year, 100), 2); break;
    case 'Y': put_year(out, field, year, 4, 1); break;
    case 'z': put_offset(out, field, date); break;
    case 'Z': put_zone(out, field, date); break;
    case '%': put_text(out, field, "%", 1, tolower); break;
    /* clang-format on */
    default:
        if (conversion == 'F' && field.pad == '+') {
            field.width = field.width ? MAX(field.width - 6, 0) : 4;
            put_year(out, field, year, 4, 1);
            put_format(out, "-%m-%d", false, false, date);
        } else if (calendar_expansion(conversion)) {
            put_expansion(out, field, calendar_expansion(conversion), date);
        } else {
            return false;
        }
    }
    return true;
}

static int at(const void *format, bool is_wide, size_t index)
{
    return is_wide ? ((const wchar_t *)format)[index] : ((const unsigned char *)format)[index];
}

static void put_format(struct output *out, const void *format, bool is_wide, bool upper,
                       const struct tm *date)
{
    for (size_t i = 0; at(format, is_wide, i); i++) {
        struct field field = {.upper = upper};
        size_t start = i;
        int next = at(format, is_wide, i);

        if (next != '%') {
            put(out, next);
            continue;
        }
        for (next = at(format, is_wide, ++i);; next = at(format, is_wide, ++i)) {
            if (next == '^')
                field.upper = true;
            else if (next == '#')
                field.swapped = true;
            else if (next == '_' || next == '-' || next == '0' || next == '+')
                field.pad = next;
            else
                break;
        }
        for (; next >= '0' && next <= '9'; next = at(format, is_wide, ++i))
            field.width = field.width < INT_MAX / 10 ? field.width * 10 + next - '0' : INT_MAX;
        /* These ask for a locale's other era or digits, and no locale here has any. */
        if (next == 'E' || next == 'O')
            next = at(format, is_wide, ++i);
        if (convert(out, field, next, date))
            continue;
        i -= !next;
        while (start <= i)
            put(out, at(format, is_wide, start++));
    }
}

static size_t format_date(struct output out, const void *format, const struct tm *date)
{
    put_format(&out, format, out.is_wide, false, date);
    put(&out, '\0');
    return out.length <= out.size ? out.length - 1 : 0;
}

size_t strftime(char *text, size_t size, const char *format, const struct tm *date)
{
    return format_date((struct output){.text = text, .size = size}, format, date);
}

size_t wcsftime(wchar_t *text, size_t size, const wchar_t *format, const struct tm *date)
{
    return format_date((struct output){.text = text, .size = size, .is_wide = true}, format, date);
}

size_t strftime_l(char *text, size_t size, const char *format, const struct tm *date,
                  locale_t locale __unused)
{
    return strftime(text, size, format, date);
}

size_t wcsftime_l(wchar_t *text, size_t size, const wchar_t *format, const struct tm *date,
                  locale_t locale __unused)
{
    return wcsftime(text, size, format, date);
}
