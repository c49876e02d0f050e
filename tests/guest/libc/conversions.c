/*
 * Numbers, text and dates, against values that are written out here. tests/guest/answers asks far
 * more, but only what the host's C library can answer too.
 */
#include <fcntl.h>
#include <fenv.h>
#include <float.h>
#include <fnmatch.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <tgmath.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

#include "cases.h"

#define CHECK_PRINTS(want, ...)                    \
    do {                                           \
        char text[100];                            \
        snprintf(text, sizeof(text), __VA_ARGS__); \
        CHECK_STR(text, want);                     \
    } while (0)

TEST(printf_gives_exact_digits)
{
    CHECK_PRINTS("1606938044258990275541962092341162602522202993782792835301376", "%.0f", 0x1p200);
    CHECK_PRINTS("0.299999999999999988897769753748434595763683319091796875000000", "%.60f", 0.3);
    CHECK_PRINTS("second first", "%2$s %1$s", "first", "second");
    CHECK_PRINTS("[harbour] [k]", "[%ls] [%lc]", L"harbour", (wint_t)L'k');
    CHECK_PRINTS("0x1p-1074 0x1.8p+0", "%a %La", 0x1p-1074, 1.5L);
}

TEST(printf_refuses_a_position_beyond_its_limit)
{
    const char *volatile format = "%33$d";

    CHECK_FAILS(snprintf(NULL, 0, format, 1), EINVAL);
}

TEST(rint_and_printf_follow_the_rounding_direction)
{
    volatile double x = 2.3125;

    fesetround(FE_UPWARD);
    CHECK_PRINTS("3 -2 2.4 -2.3", "%.0f %.0f %.1f %.1f", rint(x), rint(-x), x, -x);
    fesetround(FE_DOWNWARD);
    CHECK_PRINTS("2 -3 2.3 -2.4", "%.0f %.0f %.1f %.1f", rint(x), rint(-x), x, -x);
    fesetround(FE_TONEAREST);
}

TEST(numbers_are_read_with_one_rounding)
{
    float value = 0;
    int used = 0;

    CHECK(strtof("16777217.0000000001", NULL) == 16777218.0F);
    CHECK(strtof("16777218.9999999999", NULL) == 16777218.0F);
    CHECK_EQ(sscanf("0x1.4p3", "%a%n", &value, &used), 1);
    CHECK(value == 10 && used == 7);
    CHECK_EQ(sscanf("1e+", "%f", &value), 0);
}

TEST(mathematics_keeps_its_precision)
{
    CHECK(fma(0.1, 10.0, -1.0) == 0x1p-54);
    CHECK(log2(0x1p29) == 29);
    CHECK_EQ(lround(123456789012345680.0), 123456789012345680);
    CHECK_PRINTS("2.99752502856342e+246", "%.14e", pow(1.000000131313137, 4321987654.321));
    CHECK_PRINTS("1.414213562373095049", "%.18Lf", sqrt(2.0L));
    CHECK(floor(0x1p62L + 1.5L) == 0x1p62L + 1);
    CHECK(sqrt(CMPLX(-4, 0)) == 2 * I && sizeof(sqrt(2.0F)) == sizeof(float));
}

TEST(exact_functions_are_right_at_the_ends)
{
    CHECK(signbit(fma(0x1p-800, -0x1p-800, 0.0)));
    CHECK(fma(0x1.000002p-75F, 0x1.fffffcp-76F, 0x1.000004p-127F) == 0x1.000004p-127F);
    feclearexcept(FE_ALL_EXCEPT);
    CHECK(remainder(DBL_MAX, (double)INFINITY) == DBL_MAX && !fetestexcept(FE_OVERFLOW));
    fesetround(FE_DOWNWARD);
    CHECK(isinf(fma(3.0L, -LDBL_MAX, 1.0L)) && !fetestexcept(FE_INVALID));
    fesetround(FE_TONEAREST);
}

TEST(mathematics_reports_its_errors)
{
    feclearexcept(FE_ALL_EXCEPT);
    CHECK(isnan(sqrt(-4.0)) && errno == EDOM && fetestexcept(FE_INVALID));
    CHECK(log(0.0) == -INFINITY && errno == ERANGE && fetestexcept(FE_DIVBYZERO));
    CHECK(isnan(remquo(1.0, 0.0, &(int){0})) && errno == EDOM);
    CHECK(tgamma(-0.0) == -INFINITY && isnan(tgamma(-1.0)));
    CHECK(pow(-2.0, 0x1p33 + 1) == -INFINITY);
}

static void *draw(void *result)
{
    *(int *)result = rand();
    return NULL;
}

TEST(a_seed_is_the_whole_process_s)
{
    pthread_t thread;
    int here, there;

    srand(4242);
    draw(&here);
    srand(4242);
    REQUIRE(pthread_create(&thread, NULL, draw, &there) == 0);
    pthread_join(thread, NULL);
    CHECK_EQ(there, here);
    srand48(2718);
    CHECK_EQ(mrand48(), 49404962);
    CHECK_EQ(mrand48(), -743957937);
}

TEST(text_is_matched_and_measured)
{
    CHECK_EQ(fnmatch("log[[:digit:]]", "log7", 0), 0);
    CHECK_EQ(fnmatch("log[[:digit:]]", "logd]", 0), FNM_NOMATCH);
    CHECK_EQ(mbstowcs(NULL, "pebble", 3), 6);
    CHECK_STR(strerror(EAGAIN), "Resource temporarily unavailable");
    CHECK(!setlocale(LC_ALL, "C-JIS"));
}

static const char *local_time(const char *zone, time_t time, const char *format)
{
    static char text[64];

    if (zone)
        setenv("TZ", zone, 1);
    else
        unsetenv("TZ");
    strftime(text, sizeof(text), format, localtime(&time));
    return text;
}

TEST(a_zone_lasts_as_long_as_tz_names_it)
{
    CHECK_STR(local_time("<+03>-3", 1515000000, "%F %R %z %Z"), "2018-01-03 20:20 +0300 +03");
    CHECK_STR(local_time(NULL, 1515000000, "%F %R %z %Z"), "2018-01-03 17:20 +0000 UTC");
}

TEST(a_rule_holds_before_1970_too)
{
    /* Summer time begins at seven in the morning, UTC, on Sunday 10 March 1968. */
    CHECK_STR(local_time("EST5EDT", -57171601, "%a %F %T %Z"), "Sun 1968-03-10 01:59:59 EST");
    CHECK_STR(local_time("EST5EDT", -57171600, "%a %F %T %Z"), "Sun 1968-03-10 03:00:00 EDT");
    /* The first of March 1969 is a Saturday, and so is the day on which this rule begins. */
    CHECK_STR(local_time("AAA0BBB,M3.1.6,M11.1.0", -26395200, "%F %Z"), "1969-03-01 BBB");
    unsetenv("TZ");
}

TEST(dates_reach_far_from_1970)
{
    struct tm date = {.tm_year = -20000 - 1900, .tm_mon = 2, .tm_mday = 1};
    const char *digits = "20310427";

    CHECK_EQ(mktime(&date), -693301075200);
    CHECK_STR(local_time(NULL, 726761721600, "%F %+F %+4Y"), "25000-03-01 +25000-03-01 +25000");
    CHECK_STR(local_time(NULL, -59958727200, "%C %y"), "00 69");
    CHECK(strptime(digits, "%Y%m%d", &date) == digits + 8);
    CHECK(date.tm_year == 131 && date.tm_mon == 3 && date.tm_mday == 27 && date.tm_wday == 0);
}

TEST(a_date_or_a_rule_out_of_range_is_harmless)
{
    struct tm wild = {.tm_wday = 1 << 30, .tm_mon = -1, .tm_mday = 1};

    CHECK_STR(asctime(&wild), "??? ???  1 00:00:00 1900\n");
    CHECK(!ctime(&(time_t){726761721600}) && errno == EOVERFLOW);
    CHECK(!ctime(&(time_t){INT64_MAX}) && errno == EOVERFLOW);
    CHECK_STR(local_time("AAA0BBB,M999999999.1.0,M0.9.9", 1000000000, "%Y"), "2001");
    unsetenv("TZ");
}

/* With any one byte wrong, a zone file gives some time or other, and never a fault. */
TEST(a_damaged_zone_file_is_harmless)
{
    enum {
        HEADER = 44
    };
    static const char data[] = "\0\0\0\0\x40\0\0\0\0\0\0\x0e\x10\0\0ONE\0\nONE-1\n";
    unsigned char file[2 * HEADER + sizeof(data) - 1] = "TZif2";

    memcpy(file + HEADER, "TZif2", 6);
    file[2 * HEADER - 9] = file[2 * HEADER - 5] = 1; /* one transition, and one type */
    file[2 * HEADER - 1] = 4;                        /* the bytes of the type's name */
    memcpy(file + 2 * HEADER, data, sizeof(data) - 1);
    int fd = open("/tmp/zone", O_WRONLY | O_CREAT, 0644);
    for (size_t i = 0; i <= sizeof(file); i++) {
        CHECK_EQ(pwrite(fd, file, sizeof(file), 0), sizeof(file));
        if (i < sizeof(file))
            CHECK_EQ(pwrite(fd, "\xff", 1, (off_t)i), 1);
        local_time("UTC0", 0, "");
        CHECK_EQ(strlen(local_time("/tmp/zone", 1000000000, "%Y")), 4);
    }
    CHECK_STR(local_time("/tmp/zone", 1000000000, "%R %Z"), "02:46 ONE");
    close(fd);
    unlink("/tmp/zone");
    unsetenv("TZ");
}
