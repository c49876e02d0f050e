#include <locale.h>
#include <regex.h>

#include "cases.h"

/* The first match as "FROM-TO", or the reason why there is none. */
static const char *found(const char *pattern, int flags, const char *text)
{
    static char answer[32];
    regex_t compiled;
    regmatch_t match;

    if (regcomp(&compiled, pattern, flags) != 0)
        return "refused";
    int result = regexec(&compiled, text, 1, &match, 0);
    regfree(&compiled);
    if (result != 0)
        return "none";
    snprintf(answer, sizeof(answer), "%ld-%ld", (long)match.rm_so, (long)match.rm_eo);
    return answer;
}

TEST(regex_knows_the_escapes_of_linux_and_of_bsd)
{
    static const struct {
        const char *pattern;
        int flags;
        const char *text, *answer;
    } cases[] = {
        {"\\w+\\s\\S\\W", REG_EXTENDED, "- a_1 b.", "2-8"},
        {"\\<b\\w*\\>", 0, "ab bc d", "3-5"},
        {"\\bb\\B", 0, "ab b bc", "5-6"},
        {"x\\|a\\+b\\?", 0, "caab", "1-4"},
        {"\\(ab\\)\\1", 0, "aab abab", "4-8"},
        {"(a|b)\\1", REG_EXTENDED, "a1 ab bb", "6-8"},
        {"(a)\\2", REG_EXTENDED, "a2", "refused"},
        {"", 0, "a", "0-0"},
        {"(a|)b", REG_EXTENDED, "cb", "1-2"},
        {"[[:<:]]b[[:>:]]", 0, "ab b", "3-4"},
        {"{\"a{2}[]{]", REG_EXTENDED, "x{\"aa{", "1-6"},
        {"[[:digit:]{]", REG_EXTENDED, "\\{", "1-2"},
        {"^a.*[\\(+$", REG_NOSPEC, "aa ^a.*[\\(+$", "3-12"},
        {"^B$", REG_ICASE | REG_NEWLINE, "a\nb\n", "2-3"},
        {"\xe9.z", 0, "a\xe9\xffz", "1-4"},
        {"a", 0, "b", "none"},
        {"(a", REG_EXTENDED, "", "refused"},
        {"[a", 0, "", "refused"},
    };

    for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++)
        CHECK_STR(found(cases[i].pattern, cases[i].flags, cases[i].text), cases[i].answer);
}

TEST(regex_searches_past_zeros_and_broken_characters)
{
    regex_t compiled;
    regmatch_t match = {.rm_so = 1, .rm_eo = 6};

    REQUIRE(regcomp(&compiled, "a.b$", 0) == 0);
    CHECK_EQ(regexec(&compiled, "a\0ba\0bc", 1, &match, REG_STARTEND), 0);
    CHECK(match.rm_so == 3 && match.rm_eo == 6);
    regfree(&compiled);

    REQUIRE(setlocale(LC_CTYPE, "C.UTF-8"));
    CHECK_STR(found("a.b", 0,
                    "\xff"
                    "a\xc3\xa9"
                    "b"),
              "1-5");
    setlocale(LC_CTYPE, "C");
}
