/* Dates in UTC, to and from text. */
#include <limits.h>
#include <stdlib.h>
#include <time.h>
#include <wchar.h>

#include "answers.h"
#include "dates.h"

const char *date_fields(const struct tm *date)
{
    static char text[200];

    if (!date)
        return error_name(errno);
    sprintf(text, "%d/%d/%d %d:%d:%d wday %d yday %d dst %d %+ld %s", date->tm_year, date->tm_mon,
            date->tm_mday, date->tm_hour, date->tm_min, date->tm_sec, date->tm_wday, date->tm_yday,
            date->tm_isdst, date->tm_gmtoff, date->tm_zone ? date->tm_zone : "-");
    return text;
}

void use_zone(const char *zone)
{
    setenv("TZDIR", "/nowhere", 1); /* or glibc would take missing rules from a file */
    setenv("TZ", zone, 1);
    tzset();
}

static time_t random_time(int least_bits, int most_bits)
{
    time_t time = (time_t)random_bits();

    return time >> (64 - between(least_bits, most_bits));
}

ANSWERS(calendar_fields)
{
    answer("before tzset: %s", tzname[0] ? "named" : "null");
    use_zone("UTC0");
    for (int left = rounds(1000); left > 0; left--) {
        time_t time = random_time(20, 60);
        int wild = below(4) ? 100 : below(2) ? 100000 : INT_MAX / 2;
        struct tm date = {0}, copy;
        int *fields[] = {&date.tm_year, &date.tm_mon, &date.tm_mday,
                         &date.tm_hour, &date.tm_min, &date.tm_sec};

        answer("gmtime(%ld): %s", time, date_fields(gmtime(&time)));
        for (size_t i = 0; i < COUNT(fields); i++)
            *fields[i] = between(-wild, wild);
        copy = date;
        answer("from %s", date_fields(&date));
        time = mktime(&date);
        answer("mktime: %ld %s", time, date_fields(&date));
        time = timegm(&copy);
        answer("timegm: %ld %s", time, date_fields(&copy));
        time = random_time(20, 36);
        answer("ctime(%ld): %s", time, ctime(&time));
        time_t other = random_time(20, 64);
        answer("difftime: %s", exact(difftime(time, other)));
    }

    struct tm beyond = {.tm_year = INT_MAX, .tm_mon = 12, .tm_mday = 1};
    time_t time = mktime(&beyond);
    answer("beyond the last year: %ld %s", time, error_name(errno));
}

ANSWERS(strftime_formats)
{
    static const char conversions[] = "aAbBcCdDeFgGhHIjklmMnpPrRsStTuUVwWxXyYzZ%";
    static const char *const flags[] = {"", "", "", "", "-", "_", "0", "^", "#"};
    static const char *const others[] = {"%Ec %EC %Ex %EX %Ey %EY",
                                         "%Od %Oe %OH %OI %Om %OM %OS",
                                         "%Ou %OU %OV %Ow %OW %Oy",
                                         "%Q",
                                         "50%",
                                         "",
                                         "é%%"};
    char format[40], text[100];
    wchar_t wide_format[COUNT(format)], wide[COUNT(text)];

    use_zone("<-0330>3:30Summer,M3.2.0,M11.1.0");
    for (int left = rounds(4000); left > 0; left--) {
        char conversion = conversions[below(sizeof(conversions) - 1)];
        time_t time = labs(random_time(30, 40));
        size_t size = below(8) ? sizeof(text) : below(12);
        struct tm date;

        /* Weeks are hardest to number around the new year. */
        if (below(2))
            time = time / 31556952 * 31556952 + 31556952 + between(-6, 6) * 86400L;
        /* glibc pads no century, so every year here has four digits. */
        if (conversion != 's' && !below(4))
            time = -time % 30000000000, gmtime_r(&time, &date);
        else
            localtime_r(&time, &date);
        /* glibc pads the sign and the digits of %z separately. */
        int width = conversion == 'z' || below(3) ? 0 : between(1, 12);
        const char *flag = conversion == 'z' ? "" : PICK(flags);
        sprintf(format, "<%%%s%.0d%c>", flag, width, conversion);
        if (!below(20))
            stpcpy(format, PICK(others));

        size_t length = strftime(text, size, format, &date);
        answer("%s of %ld in %zu bytes: %zu %s", format, time, size, length, escaped(text, length));
        if (below(4) || strstr(format, "é"))
            continue;
        mbstowcs(wide_format, format, COUNT(wide_format));
        length = wcsftime(wide, size, wide_format, &date);
        answer("wide %s of %ld: %zu %.*ls", format, time, length, (int)length, wide);
    }
}

ANSWERS(strptime_formats)
{
    static const char *const formats[] = {
        "%Y%m%d",      "%y%m%d%H%M%S", "%F %T",      "%FT%T%z",  "%a, %d %b %Y %H:%M:%S %Z",
        "%A %B %e %Y", "%c",           "%D %r",      "%x%n%X",   "%Y %j",
        "%j%t%Y",      "%Y %U %w",     "%Y %W %a",   "%u %W %Y", "%C%y-%m",
        "%C",          "%y %C",        "%p %I:%M",   "%l%p",     "%k:%M",
        "%R",          "%s",           "%G-%V-%u",   "%g",       "%h %d",
        "%m/%d",       "%EY-%Om-%Od",  "%-d.%-m.%Y", "%% %H",    "%d",
        "%Y",          "%j",           "%z",         "%H %p"};
    static const char damage[] = "0123456789 :+-aZ";
    char text[100];

    use_zone("<+0545>-5:45");
    for (int left = rounds(3000); left > 0; left--) {
        const char *format = PICK(formats);
        time_t time = labs(random_time(30, 34));
        struct tm date = {.tm_year = 99, .tm_mon = 5, .tm_mday = 15, .tm_hour = 7};
        size_t length = strftime(text, sizeof(text), format, localtime(&time));

        /* glibc reads past its tables for a day that the year does not have. */
        if (below(2) && !strpbrk(format, "UWjEG")) {
            char *place = &text[below(length)];
            *place = damage[below(sizeof(damage))];
        }
        for (char *letter = below(4) ? "" : text; *letter; letter++)
            *letter = *letter >= 'a' && *letter <= 'z' ? *letter - 'a' + 'A' : *letter;
        const char *end = strptime(text, format, &date);
        answer("%s on [%s]: %td %s", format, escaped(text, strlen(text)), end ? end - text : -1,
               end ? date_fields(&date) : "");
    }
}
