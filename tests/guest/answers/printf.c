/* printf and its family. */
#include <fenv.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <wchar.h>

#include "answers.h"

static char text[6000];

/* Asks the narrow engine, and now and then the wide one, which must agree with it. */
static void ask(const char *what, const char *format, ...)
{
    static wchar_t wide[COUNT(text)], wide_format[200];
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    answer("%s of %s: %d [%s]", format, what, length, escaped(text, strlen(text)));
    if (below(4) || strpbrk(format, "qL"))
        return;

    mbstowcs(wide_format, format, COUNT(wide_format));
    va_start(arguments, format);
    length = vswprintf(wide, COUNT(wide), wide_format, arguments);
    va_end(arguments);
    answer("wide %s of %s: %d [%ls]", format, what, length, length < 0 ? L"" : wide);
}

/* Gives the end of "%", some of the flags, and perhaps a width and a precision. */
static char *random_field(char *format, const char *flags, int most_precision)
{
    *format++ = '%';
    for (; *flags; flags++) {
        if (!below(4))
            *format++ = *flags;
    }
    if (below(2))
        format += sprintf(format, "%d", between(1, 30));
    if (below(3))
        format += sprintf(format, ".%.0d", between(0, most_precision));
    return format;
}

ANSWERS(printf_integers)
{
    static const char *const sizes[] = {"hh", "h", "", "l", "ll", "j", "z", "t"};
    char format[40], what[24];

    for (int left = rounds(2000); left > 0; left--) {
        char conversion = "diouxX"[below(6)];
        char *end = random_field(format, strchr("oxX", conversion) ? "-#0" : "-+ 0'", 25);
        uint64_t value = below(10) ? random_bits() : 0;

        value >>= below(64);
        value = below(3) ? value : -value;
        sprintf(end, "%s%c", PICK(sizes), conversion);
        sprintf(what, "%lx", value);
        ask(what, format, value);
    }
}

/* Ties, numbers next to a power of ten and the extremes are where rounding goes wrong. */
static long double random_number(int widest_exponent)
{
    static const double specials[] = {0,   INFINITY, NAN,      DBL_MAX, DBL_MIN, 0.5,    1,   9.5,
                                      0.1, 1e-5,     999999.5, 1e15,    1e22,    0.0001, 1e23};
    long double value = (long double)random_bits();

    switch (below(5)) {
    case 0:
        value = PICK(specials);
        break;
    case 1:
        value = below(100000);
        value = ldexpl(value, -between(0, 12));
        break;
    case 2:
        value = ldexpl(value, between(-widest_exponent, widest_exponent) - 64);
        break;
    default:
        value = ldexpl(value, between(-90, -20));
    }
    return below(2) ? value : -value;
}

static void ask_floating(bool is_long, int widest_exponent)
{
    char format[40];
    long double value = random_number(widest_exponent);
    double narrow = (double)value;
    /* C leaves open which bits the first digit of %a holds, of a long double or a subnormal. */
    char conversion = "eEfFgGaA"[below(is_long || fpclassify(narrow) == FP_SUBNORMAL ? 6 : 8)];
    /* glibc's %#g drops zeros when rounding adds a digit. */
    const char *flags = strchr("gG", conversion) ? "-+ 0" : "-+ #0";

    sprintf(random_field(format, flags, below(8) ? 20 : 400), "%s%c", is_long ? "L" : "",
            conversion);
    fesetround(below(2) ? FE_TONEAREST : PICK(rounding_modes));
    if (is_long)
        ask(exact(value), format, value);
    else
        ask(exact(narrow), format, narrow);
    fesetround(FE_TONEAREST);
}

ANSWERS(printf_doubles)
{
    for (int left = rounds(3000); left > 0; left--)
        ask_floating(false, 1080);
    ask("1", "%#g %#.0g %#.3g %#g", 1.0, 1.0, 100.0, 1e-5);
}

ANSWERS(printf_long_doubles)
{
    for (int left = rounds(500); left > 0; left--)
        ask_floating(true, below(20) ? 1000 : 16450);
}

/* Whatever digits %La chooses, they must read back as the number, rounded to as many as asked. */
ANSWERS(printf_hexadecimal)
{
    for (int left = rounds(300); left > 0; left--) {
        long double value = random_number(16450);
        int digits = between(0, 17);

        sprintf(text, "%La", value);
        answer("%s reads back as %s", exact(value), exact(strtold(text, NULL)));
        sprintf(text, "%#.*La", digits, value);
        if (isfinite(value))
            answer("%s to %d digits: %zu", exact(value), digits,
                   strcspn(strchr(text, '.') + 1, "p"));
    }
}

ANSWERS(printf_strings)
{
    static const char *const strings[] = {"", "a", "harbour", "two words", "%d"};
    static const wchar_t *const wides[] = {L"", L"k", L"lighthouse"};
    char format[40];

    for (int left = rounds(300); left > 0; left--) {
        char *end = random_field(format, "-", 12);
        unsigned which = below(3);

        stpcpy(end, "s");
        ask(strings[which], format, strings[which + below(3)]);
        stpcpy(end, "ls");
        ask("a wide string", format, wides[which]);
        end = format + strcspn(format, ".l");
        stpcpy(end, "c");
        ask("x", format, 'x');
        stpcpy(end, "lc");
        ask("y", format, (wint_t)L'y');
    }
}

ANSWERS(printf_positions)
{
    ask("one", "%1$s", "alone");
    ask("two", "%2$s %1$s %2$.2s %%", "first", "second");
    ask("types", "%4$Lf %3$lld %2$g %1$c %5$ls", 'c', 2.5, 1LL << 40, 7.25L, L"wide");
    for (int left = rounds(100); left > 0; left--) {
        char format[200], *end = format;
        int first = between(0, 11), width = between(1, 12), precision = between(1, 12);

        for (int i = 0; i < 12; i++)
            end += sprintf(end, "%%%d$d,", (first + 5 * i) % 12 + 1);
        sprintf(end, "%%13$*%d$.*%d$f", width, precision);
        ask("thirteen", format, 1, -2, 3, 4, -15, 6, 7, 8, 9, 10, 11, 12, 3.14159);
    }
}

ANSWERS(printf_others)
{
    signed char tiny = 0;
    int count = 0;
    long large = 0;
    char *made = NULL;

    for (int i = 0; i < 8; i++) {
        ask("pointers", "%p %p %20p %-20p|%8p", NULL, (void *)0x1234, (void *)-1, (void *)16, NULL);
        ask("stars", "%*d|%-*d|%*d|%.*d|%.*f|%.*s", 5, 1, 5, 2, -5, 3, -1, 0, -1, 0.5, 2, "abc");
        ask("others", "%s %% %C %S %lf", NULL, (wint_t)L'c', L"s", 1.5);
        ask("long fields", "%3000d%.2000f", 1, 1.0 / 3);
    }
    ask("old sizes", "%qd %Ld %Lx", -(1LL << 40), 1LL << 41, 1LL << 42);
    errno = EAGAIN;
    snprintf(text, sizeof(text), "%m|%.8m");
    answer("%%m: %s", text);
    snprintf(text, 2, "ab%hhncd%n%300d%ln", &tiny, &count, 1, &large);
    answer("%%n: %d %d %ld", tiny, count, large);
    for (size_t size = 0; size < 9; size++) {
        memset(text, '#', 10);
        count = snprintf(text, size, "%d%c%s", 123, 0, "ab");
        answer("in %zu bytes: %d %s", size, count, escaped(text, 10));
    }
    errno = 0;
    count = snprintf(NULL, 0, "%2147483648d", 1);
    answer("too wide: %d %s", count, error_name(errno));
    for (int width = 0; width < 5000; width = width * 2 + 1) {
        count = asprintf(&made, "%*s%.0d", width, "", width);
        answer("asprintf: %d %zu", count, strlen(made));
        free(made);
    }
}

/* POSIX has dropped these, and newlib declares them only for its older editions. */
char *ecvt(double value, int count, int *point, int *sign);
char *fcvt(double value, int count, int *point, int *sign);
char *gcvt(double value, int count, char *text);

ANSWERS(ecvt_and_its_kin)
{
    for (int left = rounds(300); left > 0; left--) {
        double value = between(-99999, 99999) / 64.0;
        int count = between(1, 9), point, sign;

        const char *digits = fcvt(value, count, &point, &sign);
        answer("fcvt(%s, %d): %s %d %d", exact(value), count, digits, point, sign);
        answer("gcvt: %s", gcvt(value, count, text));
        /* glibc's ecvt divides first, and so is right only where nothing has to be rounded. */
        digits = ecvt(value, 12, &point, &sign);
        answer("ecvt: %s %d %d", digits, point, sign);
    }
}
