/*
 * strptime, as on Linux. newlib's checks no field's width or range, and musl's lacks %F, %s and %z
 * and does not work out the day of the week or of the year.
 */
#include <ctype.h>
#include <locale.h>
#include <string.h>
#include <strings.h>

#include "time/calendar.h"

#define DAY_SECONDS 86400LL

/* Some fields mean something only together with others, which may come in any order. */
struct parser {
    const char *next;
    struct tm *date;
    bool has_date; /* any of the year, the month and its day */
    bool has_month, has_day, has_weekday, has_year_day;
    bool is_short_year, is_12_hour, is_afternoon;
    int century, week; /* or -1 */
    int first_weekday; /* of that week */
};

static void skip_space(struct parser *parser)
{
    while (isspace((unsigned char)*parser->next))
        parser->next++;
}

/* Stores the number less `base`. It ends where another digit could only make it too great. */
static bool number(struct parser *parser, int least, int most, int base, int *field)
{
    int value = 0;

    skip_space(parser);
    const char *start = parser->next;
    for (int room = most; room && value * 10 <= most && isdigit((unsigned char)*parser->next);
         room /= 10)
        value = value * 10 + *parser->next++ - '0';
    if (parser->next == start || value < least || value > most)
        return false;
    *field = value - base;
    return true;
}

static bool word(struct parser *parser, const char *text, size_t length)
{
    if (strncasecmp(parser->next, text, length) != 0)
        return false;
    parser->next += length;
    return true;
}

static bool name(struct parser *parser, const char names[][10], int count, int *field)
{
    for (int i = 0; i < count; i++) {
        if (word(parser, names[i], strlen(names[i])) || word(parser, names[i], SHORT_NAME)) {
            *field = i;
            return true;
        }
    }
    return false;
}

static bool seconds_since_1970(struct parser *parser)
{
    const char *start = parser->next;
    time_t seconds = 0;

    for (; isdigit((unsigned char)*parser->next); parser->next++) {
        if (__builtin_mul_overflow(seconds, 10, &seconds) ||
            __builtin_add_overflow(seconds, *parser->next - '0', &seconds))
            return false;
    }
    return parser->next != start && localtime_r(&seconds, parser->date);
}

static int two_digits(struct parser *parser)
{
    const char *digits = parser->next;

    if (!isdigit((unsigned char)digits[0]) || !isdigit((unsigned char)digits[1]))
        return -1;
    parser->next += 2;
    return (digits[0] - '0') * 10 + digits[1] - '0';
}

/* One of Z, +hh, +hhmm and +hh:mm. */
static bool offset(struct parser *parser)
{
    int hours = 0, minutes = 0;

    skip_space(parser);
    char sign = *parser->next++;
    if (sign == '+' || sign == '-') {
        hours = two_digits(parser);
        if (hours >= 0 && parser->next[0] == ':' && isdigit((unsigned char)parser->next[1]))
            parser->next++;
        if (isdigit((unsigned char)*parser->next))
            minutes = two_digits(parser);
    } else if (sign != 'Z') {
        return false;
    }
    if (hours < 0 || minutes < 0 || minutes > 59)
        return false;
    parser->date->tm_gmtoff = (sign == '-' ? -60L : 60L) * (hours * 60 + minutes);
    return true;
}

static bool parse(struct parser *parser, const char *format);

static bool convert(struct parser *parser, char conversion)
{
    struct tm *date = parser->date;
    int ignored;

    parser->has_date |= conversion && strchr("bBhCdemyY", conversion);
    switch (conversion) {
    case 'a':
    case 'A':
        return parser->has_weekday = name(parser, weekday_names, 7, &date->tm_wday);
    case 'b':
    case 'B':
    case 'h':
        return parser->has_month = name(parser, month_names, 12, &date->tm_mon);
    case 'C':
        return number(parser, 0, 99, 0, &parser->century);
    case 'd':
    case 'e':
        return parser->has_day = number(parser, 1, 31, 0, &date->tm_mday);
    case 'g':
        return number(parser, 0, 99, 0, &ignored);
    case 'G':
        return number(parser, 0, 9999, 0, &ignored);
    case 'H':
    case 'k':
        parser->is_12_hour = false;
        return number(parser, 0, 23, 0, &date->tm_hour);
    case 'I':
    case 'l':
        return parser->is_12_hour = number(parser, 1, 12, 0, &date->tm_hour);
    case 'j':
        return parser->has_year_day = number(parser, 1, 366, 1, &date->tm_yday);
    case 'm':
        return parser->has_month = number(parser, 1, 12, 1, &date->tm_mon);
    case 'M':
        return number(parser, 0, 59, 0, &date->tm_min);
    case 'n':
    case 't':
        skip_space(parser);
        return true;
    case 'p':
        parser->is_afternoon = word(parser, "PM", 2);
        return parser->is_afternoon || word(parser, "AM", 2);
    case 's':
        return seconds_since_1970(parser);
    case 'S':
        return number(parser, 0, 61, 0, &date->tm_sec);
    case 'u':
        parser->has_weekday = number(parser, 1, 7, 0, &date->tm_wday);
        date->tm_wday %= 7;
        return parser->has_weekday;
    case 'U':
    case 'W':
        parser->first_weekday = conversion == 'W';
        return number(parser, 0, 53, 0, &parser->week);
    case 'V':
        return number(parser, 0, 53, 0, &ignored);
    case 'w':
        return parser->has_weekday = number(parser, 0, 6, 0, &date->tm_wday);
    case 'y':
        parser->is_short_year = number(parser, 0, 99, 0, &date->tm_year);
        if (parser->is_short_year && date->tm_year < 69)
            date->tm_year += 100;
        return parser->is_short_year;
    case 'Y':
        parser->is_short_year = false;
        return number(parser, 0, 9999, YEAR_BASE, &date->tm_year);
    case 'z':
        return offset(parser);
    case 'Z':
        /* A zone's name does not tell its offset, so it is only stepped over. */
        skip_space(parser);
        parser->next += strcspn(parser->next, " \t\n\v\f\r");
        return true;
    case '%':
        return word(parser, "%", 1);
    default:
        return calendar_expansion(conversion) && parse(parser, calendar_expansion(conversion));
    }
}

static bool parse(struct parser *parser, const char *format)
{
    for (; *format; format++) {
        if (isspace((unsigned char)*format)) {
            skip_space(parser);
        } else if (*format != '%') {
            if (*parser->next++ != *format)
                return false;
        } else {
            /* strftime's flags and width are allowed, so that one format serves both ways. */
            format += 1 + strspn(format + 1, "_-+^#0123456789");
            format += *format == 'E' || *format == 'O';
            if (!convert(parser, *format))
                return false;
        }
    }
    return true;
}

static int weekday_at(long long seconds)
{
    return (int)((seconds / DAY_SECONDS % 7 + 7 + 4) % 7); /* 1970 began on a Thursday */
}

/* Works out the fields that follow from those that were read. */
static void complete(struct parser *parser)
{
    struct tm *date = parser->date, found;

    if (parser->is_12_hour)
        date->tm_hour = date->tm_hour % 12 + (parser->is_afternoon ? 12 : 0);
    if (parser->century >= 0) {
        int within = parser->is_short_year ? date->tm_year % 100 : 0;
        date->tm_year = parser->century * 100 + within - YEAR_BASE;
    }

    long long new_year = __year_to_secs(date->tm_year, NULL);
    if (parser->week >= 0 && parser->has_weekday && !parser->has_year_day) {
        int first_week = (7 + parser->first_weekday - weekday_at(new_year)) % 7;
        int within = (7 + date->tm_wday - parser->first_weekday) % 7;

        date->tm_yday = first_week + (parser->week - 1) * 7 + within;
        parser->has_year_day = parser->has_date = true;
    }
    if (!parser->has_date)
        return;
    if (parser->has_year_day && __secs_to_tm(new_year + date->tm_yday * DAY_SECONDS, &found) == 0) {
        date->tm_mon = parser->has_month ? date->tm_mon : found.tm_mon;
        date->tm_mday = parser->has_day ? date->tm_mday : found.tm_mday;
    }
    if ((unsigned)date->tm_mon >= 12)
        return;

    found = (struct tm){.tm_year = date->tm_year, .tm_mon = date->tm_mon, .tm_mday = date->tm_mday};
    long long midnight = __tm_to_secs(&found);
    if (!parser->has_weekday)
        date->tm_wday = weekday_at(midnight);
    if (!parser->has_year_day)
        date->tm_yday = (int)((midnight - new_year) / DAY_SECONDS);
}

char *strptime(const char *text, const char *format, struct tm *date)
{
    struct parser parser = {.next = text, .date = date, .century = -1, .week = -1};

    if (!parse(&parser, format))
        return NULL;
    complete(&parser);
    return (char *)parser.next;
}

char *strptime_l(const char *text, const char *format, struct tm *date, locale_t locale __unused)
{
    return strptime(text, format, date);
}
