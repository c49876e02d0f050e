/* asctime and ctime. newlib's overrun their buffer for a year of five digits or a wild field. */
#include <errno.h>
#include <reent.h>
#include <stdio.h>

#include "time/calendar.h"

/* What ISO C has the caller provide. */
#define TEXT_BYTES 26

char *asctime_r(const struct tm *date, char *text)
{
    const char *weekday = (unsigned)date->tm_wday < 7 ? weekday_names[date->tm_wday] : "???";
    const char *month = (unsigned)date->tm_mon < 12 ? month_names[date->tm_mon] : "???";
    int length = snprintf(text, TEXT_BYTES, "%.3s %.3s%3d %.2d:%.2d:%.2d %lld\n", weekday, month,
                          date->tm_mday, date->tm_hour, date->tm_min, date->tm_sec,
                          (long long)date->tm_year + YEAR_BASE);

    if (length < TEXT_BYTES)
        return text;
    errno = EOVERFLOW;
    return NULL;
}

char *asctime(const struct tm *date)
{
    return asctime_r(date, _REENT_ASCTIME_BUF(_REENT));
}

char *ctime_r(const time_t *time, char *text)
{
    struct tm date;

    return localtime_r(time, &date) ? asctime_r(&date, text) : NULL;
}

char *ctime(const time_t *time)
{
    return ctime_r(time, _REENT_ASCTIME_BUF(_REENT));
}
