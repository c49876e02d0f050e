/* What strftime and strptime both know. Every locale here has the dates of the "C" locale. */
#pragma once

#include <stdbool.h>
#include <time.h>

#define YEAR_BASE 1900

/* The short form of each is its first three letters. */
#define SHORT_NAME 3
extern const char weekday_names[7][10];
extern const char month_names[12][10];

/* The format that a conversion such as %T stands for, or NULL. */
const char *calendar_expansion(int conversion);

/* musl's. A year counts from YEAR_BASE, and a month from 0. */
long long __tm_to_secs(const struct tm *date);
int __secs_to_tm(long long seconds, struct tm *date);
long long __year_to_secs(long long year, int *is_leap);
