/* fnmatch, and the classes of characters. */
#include <ctype.h>
#include <fnmatch.h>

#include "answers.h"

ANSWERS(fnmatch_patterns)
{
    static const char *const parts[] = {"*",
                                        "*",
                                        "?",
                                        "a",
                                        "b",
                                        "B",
                                        ".",
                                        "/",
                                        "7",
                                        "\\*",
                                        "\\a",
                                        "[ab]",
                                        "[!a]",
                                        "[^b]",
                                        "[a-c]",
                                        "[]a]",
                                        "[!]]",
                                        "[a-]",
                                        "[.]",
                                        "[[:digit:]]",
                                        "[[:alpha:]_]",
                                        "[![:space:]]",
                                        "[[:punct:]]",
                                        "[[:alnum:]]",
                                        "[A-Z]",
                                        "]",
                                        "-",
                                        "\xe9",
                                        "[\\]]",
                                        "[a\\-c]",
                                        "[[=a=]]",
                                        "[[.-.]]"};
    static const char *const letters[] = {"a", "a", "b", "B", ".",  "/",    "7", "*",
                                          "]", "-", " ", "",  "\\", "\xe9", "c"};
    static const int flags[] = {FNM_PATHNAME, FNM_PERIOD, FNM_NOESCAPE, FNM_CASEFOLD,
                                FNM_LEADING_DIR};
    char pattern[80], name[16];

    for (int left = rounds(1500); left > 0; left--) {
        unsigned chosen = below(2) ? 0 : below(1 << COUNT(flags));
        uint32_t matches = 0;
        int all = 0;
        char first[sizeof(name) * 16] = "", *end = first;

        for (size_t i = 0; i < COUNT(flags); i++)
            all |= chosen >> i & 1 ? flags[i] : 0;
        random_text(pattern, parts, COUNT(parts), 3);
        for (int i = 0; i < 16; i++) {
            random_text(name, letters, COUNT(letters), 3);
            if (fnmatch(pattern, name, all) == 0) {
                matches |= 1U << i;
                end += sprintf(end, " <%s>", name);
            }
        }
        answer("%s with flags %x matches %x%s", pattern, chosen, matches, first);
    }
}

ANSWERS(character_classes)
{
    static int (*const tests[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit, isgraph,
                                        islower, isprint, ispunct, isspace, isupper, isxdigit};

    for (int c = EOF; c < 256; c++) {
        unsigned classes = 0;

        for (size_t i = 0; i < COUNT(tests); i++)
            classes |= (unsigned)!!tests[i](c) << i;
        answer("%d: %x %d %d", c, classes, tolower(c), toupper(c));
    }
}
