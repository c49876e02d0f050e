/* Numbers from text, and from seeds. */
#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <wchar.h>

#include "answers.h"

static char text[2000];
static wchar_t wide[COUNT(text)];

/* Whether a number that rounds up to one of these has underflowed is left to the implementation. */
static bool is_least_normal(long double value)
{
    return fabsl(value) == FLT_MIN || fabsl(value) == DBL_MIN || fabsl(value) == LDBL_MIN;
}

#define ASK_FLOATING(function, input)                                                       \
    do {                                                                                    \
        __typeof__(&*(input)) end;                                                          \
        errno = 0;                                                                          \
        long double value = function(input, &end);                                          \
        int error = is_least_normal(value) ? 0 : errno;                                     \
        answer(#function "(%.200s) in mode %d: %s, %td used, %s", text, mode, exact(value), \
               end - (input), error_name(error));                                           \
    } while (0)

static void ask_floating(void)
{
    int mode = below(2) ? 0 : between(0, 3);

    fesetround(rounding_modes[mode]);
    ASK_FLOATING(strtof, text);
    ASK_FLOATING(strtod, text);
    ASK_FLOATING(strtold, text);
    if (!below(4)) {
        mbstowcs(wide, text, COUNT(wide));
        ASK_FLOATING(wcstof, wide);
        ASK_FLOATING(wcstod, wide);
        ASK_FLOATING(wcstold, wide);
    }
    fesetround(FE_TONEAREST);
}

static void ask_random_digits(const char *prefix, const char *digits, char mark, const int *edges)
{
    char *end = stpcpy(stpcpy(text, below(2) ? "" : "-"), prefix);
    int length = between(1, below(4) ? 20 : 60), point = between(0, 3);
    /* Runs of one digit make ties, and carries that go all the way. */
    char run = digits[below(2) ? 0 : strlen(digits) - 1];
    bool has_runs = below(2);

    for (int i = 0; i < length; i++) {
        if (i == point)
            *end++ = '.';
        *end++ = has_runs && i && below(8) ? run : digits[below(strlen(digits))];
    }
    int edge = edges[below(below(30) ? 7 : 10)];
    sprintf(end, "%c%d", mark, edge + between(-8, 8));
    ask_floating();
}

ANSWERS(strtod_decimal)
{
    static const int edges[] = {0, 0, 20, 38, -42, 308, -316, 4932, -4932, -4950};

    for (int left = rounds(800); left > 0; left--)
        ask_random_digits("", "0123456789", 'e', edges);
}

ANSWERS(strtod_hexadecimal)
{
    static const int edges[] = {0, 124, -128, -152, 1020, -1024, -1076, 16380, -16384, -16448};

    for (int left = rounds(800); left > 0; left--)
        ask_random_digits("0x", "0123456789abcdeF", 'p', edges);
}

/* The exact middle of two neighbours, and that with a little more. */
ANSWERS(strtod_ties)
{
    for (int left = rounds(150); left > 0; left--) {
        bool is_float = below(2);
        int least = is_float ? -150 : -1075, dropped = is_float ? 39 : 10;
        /* Before 2.41, glibc loses the last bit of a subnormal number that has a full set of them.
         */
        int exponent = below(3) ? between(least, -least - 60) : least - between(0, 3);
        long double odd =
            random_bits() >> (exponent <= least ? between(dropped + 4, 63) : dropped) | 1;

        sprintf(text, "%.800Le", ldexpl(odd, exponent));
        ask_floating();
        strchr(text, 'e')[-1] = '1';
        ask_floating();
    }
}

ANSWERS(strtod_syntax)
{
    static const char *const pieces[] = {
        " ", "\t", "-", "+",   "0",  "0x",  "0X",  "1",        "9",   ".", "e", "E+",
        "p", "P-", "a", "inf", "IN", "ity", "NaN", "INFINITY", "(a_", ")", ",", "e99999999999"};

    for (int left = rounds(1000); left > 0; left--) {
        random_text(text, pieces, COUNT(pieces), 5);
        ask_floating();
    }
}

#define ASK_INTEGER(function, input)                                                      \
    do {                                                                                  \
        __typeof__(&*(input)) end = (input);                                              \
        errno = 0;                                                                        \
        uint64_t value = (uint64_t)function(input, &end, base);                           \
        int error = errno;                                                                \
        answer(#function "(%s, %d): %lx, %td used, %s", text, base, value, end - (input), \
               error_name(error));                                                        \
    } while (0)

ANSWERS(strtol_and_its_kin)
{
    static const char *const pieces[] = {" ",
                                         "-",
                                         "+",
                                         "0",
                                         "0x",
                                         "0X",
                                         "1",
                                         "7",
                                         "8",
                                         "f",
                                         "Z",
                                         "\n",
                                         "922337203685477580",
                                         "1844674407370955161",
                                         "5",
                                         "6",
                                         "fffffffffffffff",
                                         "000000000000000"};
    static const int bases[] = {0, 0, 0, 10, 10, 10, 16, 16, 16, 8, 2, 36, 7, 1, 37, -1};

    for (int left = rounds(700); left > 0; left--) {
        int base = PICK(bases);

        random_text(text, pieces, COUNT(pieces), 4);
        mbstowcs(wide, text, COUNT(wide));
        ASK_INTEGER(strtol, text);
        ASK_INTEGER(strtoul, text);
        ASK_INTEGER(strtoll, text);
        ASK_INTEGER(strtoull, text);
        ASK_INTEGER(strtoimax, text);
        ASK_INTEGER(strtoumax, text);
        ASK_INTEGER(wcstol, wide);
        ASK_INTEGER(wcstoul, wide);
        ASK_INTEGER(wcstoll, wide);
        ASK_INTEGER(wcstoull, wide);
        ASK_INTEGER(wcstoimax, wide);
        ASK_INTEGER(wcstoumax, wide);
    }
}

ANSWERS(random_seeds)
{
    static int32_t states[2][80];

    answer("unseeded: %d", rand());
    answer("unseeded: %ld", lrand48());
    for (int round = 0; round < rounds(40); round++) {
        unsigned seed = round < 2 ? (unsigned)round : (unsigned)random_bits(), own = seed;
        size_t size = (size_t)between(8, below(2) ? 40 : 300);

        srand(seed);
        answer("rand after %u: %d", seed, rand());
        answer("rand_r: %d", rand_r(&own));
        char *usual = initstate(seed, (char *)states[round % 2], size);
        for (int i = 0; i < 70; i++)
            answer("random after %u, in %zu bytes: %ld", seed, size, random());
        char *other = setstate(usual);
        answer("back to the usual state: %ld", random());
        setstate(other);
        answer("and to the other: %ld", random());
        setstate(usual);
    }
}

ANSWERS(rand48_seeds)
{
    for (int left = rounds(50); left > 0; left--) {
        unsigned short words[7];

        for (size_t i = 0; i < COUNT(words); i++)
            words[i] = (unsigned short)random_bits();
        srand48((long)random_bits());
        if (below(2))
            answer("seed48: %s", escaped(seed48(words), 6));
        if (below(2))
            lcong48(words);
        answer("lrand48: %ld", lrand48());
        answer("mrand48: %ld", mrand48());
        answer("drand48: %s", exact(drand48()));
        answer("nrand48: %ld", nrand48(words));
        answer("jrand48: %ld", jrand48(words));
        answer("erand48: %s", exact(erand48(words)));
    }
}
