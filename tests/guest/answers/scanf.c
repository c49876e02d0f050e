/*
 * scanf and its family. No input here breaks off inside a field, as "1e+" or "0x" does: ISO C makes
 * that a failure, and glibc, depending on its version, does not.
 */
#include <stdlib.h>
#include <wchar.h>

#include "answers.h"

struct kind {
    const char *conversions[12];
    const char *inputs[12];
    bool takes_width;
};

static const struct kind kinds[] = {
    {{"d", "hhd", "hd", "ld", "lld", "u", "lu", "jd", "zu", "td", "o", "i"},
     {"0", "17", "-42", "+7", "0755", "089", "2147483647", "-2147483648", "q", "  12", "1.5", ""},
     false},
    {{"d", "lu", "o", "x", "hhu", "lX", "i", "d", "d", "hx", "llo", "ld"},
     {"0", "12345678", "7", "077", "90", " 5", "12ab", "ff", "z", "4294967295", "1 2", ""},
     true},
    {{"x", "lx", "X", "i", "li", "hhx", "llx", "p", "jx", "zx", "hi", "x"},
     {"0x1f", "0XAB", "0x10", "ff", "0", "010", "0xffffffffffff", "g", "10", "0x0", "dead", ""},
     false},
    {{"f", "lf", "Lf", "e", "lg", "La", "a", "la", "E", "lG", "F", "LA"},
     {"1.5", "-.25e-3", "0x1.4p3", "-0X0.8P-1", "inf", "-INFINITY", "nan", "1e400", "3.",
      "16777217.0000000001", "q", ""},
     false},
    {{"s", "ls", "[a-z]", "[^,]", "[]a-c]", "[^]x]", "[0-9-]", "l[a-m]", "[-a]", "[^\n]", "s", "S"},
     {"word", "a]b", "12-3", "x", "two words", "  lead", "-a-", "Z", "a,b", "\n", "mnop", ""},
     true},
    {{"c", "lc", "c", "c", "C", "c", "c", "c", "c", "c", "c", "c"},
     {"a", " ", "\n", "xy", "0", "%", "a", "b", "c", "d", "e", ""},
     false},
};

static char format[100], input[200];
static union {
    long double aligned;
    char bytes[400];
} results[4];

static void random_question(void)
{
    static const char *const between_fields[] = {" ", " ", ",", " ,", ";", " %%"};
    char *format_end = format, *input_end = input;

    for (int left = between(1, 3); left > 0; left--) {
        const struct kind *kind = &PICK(kinds);
        const char *separator = PICK(between_fields);
        int width = kind->takes_width && below(2) ? between(1, 6) : 0;
        const char *suppress = below(6) ? "" : "*";

        format_end += sprintf(format_end, "%%%s%.0d%s%s", suppress, width, PICK(kind->conversions),
                              separator);
        input_end += sprintf(input_end, "%s%.2s", PICK(kind->inputs), separator);
    }
    stpcpy(format_end, "%n");
}

static void answer_results(const char *how, int count)
{
    char all[COUNT(results)][32];

    for (size_t i = 0; i < COUNT(results); i++) {
        memcpy(all[i], results[i].bytes, sizeof(all[i]));
        memset(all[i] + 10, '_', 6); /* a long double's padding */
    }
    answer("%s [%s] on [%s]: %d %s", how, escaped(format, strlen(format)),
           escaped(input, strlen(input)), count, escaped(all, sizeof(all)));
    memset(results, '_', sizeof(results));
}

#define RESULTS &results[0], &results[1], &results[2], &results[3]

ANSWERS(scanf_fields)
{
    wchar_t wide_format[COUNT(format)], wide_input[COUNT(input)];

    memset(results, '_', sizeof(results));
    for (int left = rounds(2000); left > 0; left--) {
        random_question();
        answer_results("sscanf", sscanf(input, format, RESULTS));
        /* glibc's wide %c writes a null byte after a narrow character. */
        if (below(3) || strstr(format, "%c") || strstr(format, "%["))
            continue;
        mbstowcs(wide_format, format, COUNT(wide_format));
        mbstowcs(wide_input, input, COUNT(wide_input));
        int count = swscanf(wide_input, wide_format, RESULTS);
        answer("swscanf [%s] on [%s]: %d %s", format, input, count, escaped(results, 2));
        memset(results, '_', sizeof(results));
    }
}

/* A small buffer and a character that was pushed back make fields cross the buffer's ends. */
ANSWERS(scanf_streams)
{
    FILE *file = tmpfile();
    static char buffer[3];

    REQUIRE(file);
    setvbuf(file, buffer, _IOFBF, sizeof(buffer));
    memset(results, '_', sizeof(results));
    for (int left = rounds(150); left > 0; left--) {
        random_question();
        fseek(file, 0, SEEK_END);
        long start = ftell(file);
        fputs(input, file);
        fseek(file, start, SEEK_SET);
        if (below(2) && getc(file) != EOF)
            ungetc(input[0] = '1', file);
        answer_results("fscanf", fscanf(file, format, RESULTS));
        answer("then at %ld", ftell(file) - start);
        answer("and next is %d", getc(file));
    }
    fclose(file);
}

ANSWERS(scanf_others)
{
    int n[11] = {0};
    long most = 0, least = 0;
    long long first = 0, second = 0;
    void *null = n, *other = NULL;
    char *made = NULL, *set = NULL;

    int count = sscanf("1 2 3 4 5 6 7 8 9 10 11", "%11$d%10$d%9$d%8$d%7$d%6$d%5$d%4$d%3$d%2$d%1$d",
                       n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, n + 9, n + 10);
    answer("positions: %d %s", count, escaped(n, sizeof(n)));
    count = sscanf("9999999999999999999 -9999999999999999999", "%ld %ld", &most, &least);
    answer("too great: %d %ld %ld", count, most, least);
    count = sscanf("5000000000 -6000000000", "%qd %Ld", &first, &second);
    answer("old sizes: %d %lld %lld", count, first, second);
    count = sscanf("(nil) 0x1234", "%p %p", &null, &other);
    answer("pointers: %d %p %p", count, null, other);
    count = sscanf("a-word-of-more-than-thirty-two-characters 123x", "%ms %m[0-9]", &made, &set);
    answer("allocated: %d %s %s", count, made, set);
    free(made);
    free(set);
}
