/* Time zones, from rules in TZ and from zone files. */
#include <stdlib.h>
#include <unistd.h>

#include "answers.h"
#include "dates.h"

#define HOUR 3600
#define YEAR 31556952L

static bool is_steady_around(time_t time)
{
    time_t before = time - 4 * HOUR, after = time + 4 * HOUR;
    long offset = localtime(&before)->tm_gmtoff;

    return localtime(&after)->tm_gmtoff == offset;
}

static void ask_time(const char *zone, time_t time, bool may_contradict)
{
    struct tm date, copy;

    answer("%s at %ld: %s", zone, time, date_fields(localtime_r(&time, &date)));
    copy = date;
    answer("%s back from %ld: %ld", zone, time, mktime(&copy));
    /* In an hour that comes twice, glibc's choice depends on the call before. */
    if (!is_steady_around(time))
        return;
    date.tm_isdst = may_contradict ? between(-1, 1) : -1;
    int given = date.tm_isdst;
    time_t back = mktime(&date);
    answer("%s back from %ld with dst %d: %ld %s", zone, time, given, back, date_fields(&date));
}

/* Finds a change of offset between two times, and asks about the seconds on both sides of it. */
static void ask_change(const char *zone, time_t early, time_t late)
{
    long offset = localtime(&early)->tm_gmtoff;

    while (late - early > 1) {
        time_t middle = early + (late - early) / 2;
        *(localtime(&middle)->tm_gmtoff == offset ? &early : &late) = middle;
    }
    answer("%s until %ld: %s", zone, early, date_fields(localtime(&early)));
    answer("%s from %ld: %s", zone, late, date_fields(localtime(&late)));
}

static char *random_rule(char *text, int month)
{
    static const char *const times[] = {"",    "",    "/0",  "/3",      "/1:30",
                                        "/24", "/-1", "/26", "/2:15:30"};
    int week = between(1, 5), day = month * 30 - between(0, 6);

    if (below(2))
        text += sprintf(text, ",M%d.%d.%d", month, week, day % 7);
    else
        text += sprintf(text, ",%s%d", below(2) ? "J" : "", day);
    return stpcpy(text, PICK(times));
}

ANSWERS(zone_rules)
{
    static const char *const names[] = {"AAA", "Winter", "<+03>", "<-0330>", "LongerThanSix"};
    static const char *const offsets[] = {"0", "5", "+8", "-1", "-5:30", "3:30:15", "-13", "012"};
    char zone[100];

    for (int left = rounds(100); left > 0; left--) {
        char *end = stpcpy(zone, PICK(names));
        bool has_summer = below(4), is_north = below(2);
        const char *offset = PICK(offsets);

        end = stpcpy(end, offset);
        if (has_summer)
            end = stpcpy(end, below(2) ? "BBB" : "<+04>");
        if (has_summer && !below(4))
            end += sprintf(end, "%ld:20", strtol(offset, NULL, 10) - 2);
        if (has_summer && below(5))
            random_rule(random_rule(end, is_north ? 3 : 10), is_north ? 10 : 3);
        use_zone(zone);
        answer("%s: %s %s %ld %d", zone, tzname[0], tzname[1], timezone, daylight);
        /* glibc applies the rules of 1970 to all the years before. */
        time_t new_year = between(1, 200) * YEAR;
        for (int i = 0; i < 4; i++)
            ask_time(zone, new_year + below(YEAR), has_summer);
        ask_change(zone, new_year, new_year + YEAR / 2);
        ask_change(zone, new_year + YEAR / 2, new_year + YEAR);
    }
}

ANSWERS(zone_changes)
{
    time_t time = 1400000000;
    struct tm first, second;
    char text[40];

    use_zone("FIRST-7:13");
    localtime_r(&time, &first);
    setenv("TZ", "SECOND4", 1);
    answer("without tzset: %s", date_fields(localtime(&time)));
    strftime(text, sizeof(text), "%Z %z", &first);
    answer("a date from the zone before: %s", text);
    strftime(text, sizeof(text), "%Z %z", gmtime_r(&time, &second));
    answer("a date in no zone: %s", text);
    use_zone("");
    answer("an empty TZ: %ld", localtime(&time)->tm_gmtoff);
    use_zone("No/Such_Place");
    answer("an unknown zone: %ld", localtime(&time)->tm_gmtoff);
}

static void put_number(FILE *file, int64_t value, int bytes)
{
    while (bytes--)
        putc((int)(value >> 8 * bytes), file);
}

/* A zone file of version 2: mean time, then standard and summer time in turn, then a rule. */
static void write_zone(FILE *file, int transitions)
{
    static const char names[] = "LMT\0STD\0SUM";
    static const int offsets[] = {3208, HOUR, 2 * HOUR};

    for (int width = 4; width <= 8; width += 4) {
        const int counts[] = {0, 0, 0, transitions, COUNT(offsets), sizeof(names)};

        fwrite("TZif2\0\0\0\0\0\0\0\0\0\0\0\0\0\0", 1, 20, file);
        for (size_t i = 0; i < COUNT(counts); i++)
            put_number(file, counts[i], 4);
        for (int i = 0; i < transitions; i++)
            put_number(file, 10 * YEAR + i * YEAR / 2 - YEAR / 8, width);
        for (int i = 0; i < transitions; i++)
            putc(1 + i % 2, file);
        for (int i = 0; i < 3; i++)
            put_number(file, (int64_t)offsets[i] << 16 | (i == 2) << 8 | 4 * i, 6);
        fwrite(names, 1, sizeof(names), file);
    }
    fputs("\nSTD-1SUM,M3.5.0,M10.5.0/3\n", file);
}

ANSWERS(zone_files)
{
    for (int transitions = 1; transitions < 12; transitions += 2) {
        char path[] = "/tmp/zone-XXXXXX";
        FILE *file = fdopen(mkstemp(path), "w");

        REQUIRE(file);
        write_zone(file, transitions);
        fflush(file);
        use_zone(path);
        for (int left = rounds(30); left > 0; left--)
            ask_time("a file", (time_t)below(20 * YEAR), false);
        ask_change("a file", 0, 10 * YEAR);

        /* A file that is cut short is no zone at all. */
        use_zone("UTC0");
        REQUIRE(ftruncate(fileno(file), 15L * transitions) == 0);
        use_zone(path);
        answer("part of a file: %ld", localtime(&(time_t){15 * YEAR})->tm_gmtoff);
        /* glibc would take a new file with this one's number for the same. */
        use_zone("UTC0");
        fclose(file);
        unlink(path);
    }
}
