/* newlib's, and what it has only under other names or for other systems. */
#pragma once

#include_next <time.h>

_BEGIN_STD_C

#if __POSIX_VISIBLE
#undef tzname
extern char *tzname[2];
#endif

#if __MISC_VISIBLE || __XSI_VISIBLE
extern long timezone;
extern int daylight;
#endif

#if __MISC_VISIBLE
time_t timegm(struct tm *date);
#endif

#if __ISO_C_VISIBLE >= 2011
#define TIME_UTC 1
int timespec_get(struct timespec *now, int base);
#endif

_END_STD_C
