/* Wide characters, in the "C" locale and in UTF-8. */
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "answers.h"

#define SIZE_RESULT(call) (errno = 0, result = (long)(call), error = errno)

static const char *listed(const wchar_t *text, size_t count)
{
    static char list[200];
    char *end = list;

    for (size_t i = 0; i < count; i++)
        end += sprintf(end, "%x ", text[i]);
    return list;
}

static void ask_to_wide(const char *text)
{
    const char *shown = escaped(text, strlen(text)), *rest = text;
    size_t room = below(7), bytes = below(7);
    wchar_t wide[8] = {1, 1, 1, 1, 1, 1, 1, 1};
    mbstate_t state = {0};
    long result;
    int error;

    SIZE_RESULT(mbstowcs(NULL, text, room));
    answer("mbstowcs(NULL, %s, %zu): %ld %s", shown, room, result, error_name(error));
    bool is_valid = result >= 0;
    SIZE_RESULT(mbsrtowcs(NULL, &rest, room, &state));
    answer("mbsrtowcs(NULL, %s): %ld, rest %td", shown, result, rest ? rest - text : -1);
    if (is_valid) {
        SIZE_RESULT(mbstowcs(wide, text, room));
        answer("mbstowcs(%s, %zu): %ld %s", shown, room, result, listed(wide, 8));
        SIZE_RESULT(mbsrtowcs(wide, &rest, room + 1, &state));
        answer("mbsrtowcs(%s, %zu): %ld %s, rest %td", shown, room + 1, result, listed(wide, 8),
               rest ? rest - text : -1);
        rest = text;
        SIZE_RESULT(mbsnrtowcs(wide, &rest, bytes, 7, &state));
        answer("mbsnrtowcs(%s, %zu): %ld %s", shown, bytes, result, listed(wide, 8));
    }
    answer("mblen(%s): %d", shown, mblen(text, 8));
    answer("mbtowc(%s): %d", shown, mbtowc(wide, text, 8));
    mbtowc(NULL, NULL, 0);

    /* Valid text is fed in pieces. How soon a bad sequence shows is left open. */
    state = (mbstate_t){0};
    rest = text;
    for (int i = 0; i < 8; i++) {
        size_t piece = below(3);

        piece = is_valid ? piece : 8;
        wide[0] = 1;
        SIZE_RESULT(mbrtowc(wide, rest, piece, &state));
        answer("mbrtowc(%s + %td, %zu): %ld %x %s", shown, rest - text, piece, result, wide[0],
               error_name(error));
        if (result == -1 || result == 0)
            break;
        answer("mbsinit: %d", !!mbsinit(&state));
        rest += result == -2 ? piece : (size_t)result;
    }
}

static void ask_from_wide(const wchar_t *wide)
{
    char shown[200], text[16];
    const wchar_t *rest = wide;
    size_t room = below(12), count = below(4);
    mbstate_t state = {0};
    long result;
    int error;

    stpcpy(shown, listed(wide, 3));
    SIZE_RESULT(wcstombs(NULL, wide, room));
    answer("wcstombs(NULL, %s): %ld %s", shown, result, error_name(error));
    if (result >= 0) {
        memset(text, '#', sizeof(text));
        SIZE_RESULT(wcstombs(text, wide, room));
        answer("wcstombs(%s, %zu): %ld %s", shown, room, result, escaped(text, sizeof(text)));
        memset(text, '#', sizeof(text));
        SIZE_RESULT(wcsnrtombs(text, &rest, count, room, &state));
        answer("wcsnrtombs(%s, %zu, %zu): %ld %s, rest %td", shown, count, room, result,
               escaped(text, sizeof(text)), rest ? rest - wide : -1);
        SIZE_RESULT(snprintf(text, sizeof(text), "%5.*ls", (int)room, wide));
        answer("%%5.%zuls of %s: %ld %s", room, shown, result, escaped(text, strlen(text)));
    } else {
        SIZE_RESULT(snprintf(text, sizeof(text), "%ls", wide));
        answer("%%ls of %s: %ld %s", shown, result, error_name(error));
    }
    SIZE_RESULT(wcrtomb(text, wide[0], &state));
    answer("wcrtomb(%x): %ld %s %s", wide[0], result,
           escaped(text, result < 0 ? 0 : (size_t)result), error_name(error));
    answer("wctomb(%x): %d, wctob: %d", wide[0], wctomb(text, wide[0]), wctob((wint_t)wide[0]));
}

static void ask_conversions(const char *const *pieces, size_t piece_count,
                            const wchar_t *characters, size_t character_count)
{
    for (int left = rounds(300); left > 0; left--) {
        char text[32] = "";
        wchar_t wide[4] = {0};

        random_text(text, pieces, piece_count, 4);
        ask_to_wide(text);
        for (int i = between(0, 2); i >= 0; i--)
            wide[i] = characters[below(character_count)];
        ask_from_wide(wide);
    }
}

ANSWERS(wide_ascii)
{
    static const char *const pieces[] = {"a", "pebble", "", "\x7f"};
    static const wchar_t characters[] = {'a', 'Z', 0x7f, 0, 0x100, 0x20ac};

    answer("MB_CUR_MAX: %d", (int)MB_CUR_MAX);
    ask_conversions(pieces, COUNT(pieces), characters, COUNT(characters));
}

ANSWERS(wide_utf8)
{
    static const char *const pieces[] = {"a",
                                         "bc",
                                         "é",
                                         "é",
                                         "€",
                                         "€",
                                         "\xf0\x9f\x98\x80",
                                         "\xf4\x8f\xbf\xbf",
                                         "\xef\xbf\xbf",
                                         "\xc2\x80",
                                         "",
                                         "z",
                                         "\xff",
                                         "\x80",
                                         "\xc0\xafx",
                                         "\xe0\x80\x80",
                                         "\xed\xa0\x80",
                                         "\xe2\x82x"};
    static const wchar_t characters[] = {'a',    0x7f,    0x80,     0xe9,   0x7ff, 0x800,
                                         0xffff, 0x10000, 0x10ffff, 0xd800, -2,    0};

    REQUIRE(setlocale(LC_ALL, "C.UTF-8"));
    answer("CODESET: %s", nl_langinfo(CODESET));
    for (int byte = EOF; byte < 256; byte++)
        answer("btowc(%d): %x", byte, btowc(byte));
    ask_conversions(pieces, COUNT(pieces), characters, COUNT(characters));
}

static void ask_class(wint_t c)
{
    static const char *const names[] = {"alnum", "alpha", "blank", "cntrl", "digit", "graph",
                                        "lower", "print", "punct", "space", "upper", "xdigit"};
    unsigned classes = 0;

    for (size_t i = 0; i < COUNT(names); i++)
        classes |= (unsigned)!!iswctype(c, wctype(names[i])) << i;
    answer("%x: classes %x, cases %x %x %x, width %d", c, classes, towlower(c), towupper(c),
           towctrans(c, wctrans("toupper")), wcwidth((wchar_t)c));
}

/* Beyond ASCII, only characters that no version of Unicode has moved. */
ANSWERS(wide_classes)
{
    static const wint_t ranges[][2] = {{0xc0, 0xff},     {0x100, 0x12f},   {0x391, 0x3a1},
                                       {0x3b1, 0x3c9},   {0x410, 0x44f},   {0x20ac, 0x20ac},
                                       {0x3041, 0x3050}, {0x4e00, 0x4e10}, {0x2003, 0x2003}};

    for (wint_t c = 0; c < 128; c++)
        ask_class(c);
    REQUIRE(setlocale(LC_ALL, "C.UTF-8"));
    for (size_t i = 0; i < COUNT(ranges); i++) {
        for (wint_t c = ranges[i][0]; c <= ranges[i][1]; c++)
            ask_class(c);
    }
    answer("a combining accent: %d", wcwidth(0x301));
    answer("a string's width: %d", wcswidth(L"a\u4e00e\u0301", 4));
}

static int sign(int order)
{
    return (order > 0) - (order < 0);
}

ANSWERS(wide_strings)
{
    static const wchar_t letters[] = {'a', 'a', 'b', 'A', ',', 0x20ac, 0};

    for (int left = rounds(300); left > 0; left--) {
        wchar_t a[8] = {0}, b[8] = {0}, copy[20], *rest;
        size_t n = below(6);

        for (int i = 0; i < 6; i++) {
            a[i] = PICK(letters);
            b[i] = i < 3 ? PICK(letters) : 0;
        }
        const wchar_t *found[] = {wcschr(a, b[0]), wcsrchr(a, b[0]), wcspbrk(a, b), wcsstr(a, b),
                                  wmemchr(a, b[0], n)};
        for (size_t i = 0; i < COUNT(found); i++)
            answer("search %zu: %td", i, found[i] ? found[i] - a : -1);
        answer("orders: %d %d %d %d %d %d", sign(wcscmp(a, b)), sign(wcsncmp(a, b, n)),
               sign(wmemcmp(a, b, n)), sign(wcscoll(a, b)), sign(wcscasecmp(a, b)),
               sign(wcsncasecmp(a, b, n)));
        answer("lengths: %zu %zu %zu %zu", wcsspn(a, b), wcscspn(a, b), wcsnlen(a, n),
               wcsxfrm(NULL, a, 0));
        wmemset(copy, 1, COUNT(copy));
        answer("wcpncpy: %td", wcpncpy(copy, b, n) - copy);
        answer("wcsncat: %s", listed(wcsncat(wcscpy(copy + 6, b), a, n) - 6, 16));
        for (wchar_t *word = wcstok(a, L",", &rest); word; word = wcstok(NULL, L",", &rest))
            answer("wcstok: %td %zu", word - a, wcslen(word));
        int length = swprintf(copy, n + 1, L"%ls", b);
        answer("swprintf in %zu: %d", n + 1, length);
    }
}

ANSWERS(wide_streams)
{
    wchar_t line[40], word[8];
    char bytes[100], narrow[16];
    int number = 0;

    REQUIRE(setlocale(LC_ALL, "C.UTF-8"));
    FILE *file = tmpfile();
    REQUIRE(file);
    answer("fwide: %d", sign(fwide(file, 0)));
    answer("fwprintf: %d",
           fwprintf(file, L"%ls %5s€%03d|%lc\n", L"größe", "añb", 7, L'\U0001f600'));
    answer("fwide: %d", sign(fwide(file, -1)));
    answer("fprintf on a wide stream: %d", fprintf(file, "x"));
    answer("fputws: %d", fputws(L"zwölf\n", file) >= 0);
    answer("fputwc: %x", fputwc(L'é', file));
    rewind(file);
    answer("bytes: %s", escaped(bytes, (size_t)pread(fileno(file), bytes, sizeof(bytes), 0)));
    int count = fwscanf(file, L"%ls %[^€]€%d", word, narrow, &number);
    answer("fwscanf: %d %ls %s %d", count, word, narrow, number);
    answer("fgetwc: %x", fgetwc(file));
    answer("ungetwc: %x", ungetwc(L'€', file));
    while (fgetws(line, COUNT(line), file))
        answer("fgetws: %ls", line);
    answer("at the end: %d %d", !!feof(file), !!ferror(file));
    fclose(file);
    count = swscanf(L"12€ 3.5", L"%d%lc", &number, word);
    answer("swscanf: %d %d %x", count, number, word[0]);
}
