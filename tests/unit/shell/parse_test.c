#include <stdlib.h>

#include <cases.h>

#include "apps/shell/expand.h"
#include "apps/shell/memory.h"

static const char *lookup(const char *name)
{
    if (strcmp(name, "?") == 0)
        return "7";
    return strcmp(name, "two") == 0 ? " a  'b' " : NULL;
}

static void show_command(FILE *out, const struct command *command)
{
    static const char *const redirects[] = {"<", ">", ">>", ">&"};
    static const char *const joiners[] = {";", "&", "&&", "||", "|"};
    struct fields fields = {0};

    for (size_t i = 0; i < command->word_count; i++)
        expand_word(command->words[i], lookup, &fields);
    for (size_t i = 0; i < fields.count; i++)
        fprintf(out, "[%s]", fields.items[i]);
    fields_free(&fields);
    for (size_t i = 0; i < command->redirect_count; i++) {
        char *target = expand_whole(command->redirects[i].target, lookup);
        fprintf(out, "%d%s(%s)", command->redirects[i].fd, redirects[command->redirects[i].kind],
                target);
        free(target);
    }
    fputs(joiners[command->joiner], out);
}

/* A whole script as the shell would see it, with each argument in brackets. */
static const char *show(const char *script)
{
    static char shown[2048];
    FILE *out = fmemopen(shown, sizeof(shown), "w");
    char *exact = copy_of(script, strlen(script));
    enum parse_result result = PARSE_OK;

    shown[0] = '\0';
    for (const char *at = exact; *at && result == PARSE_OK;) {
        struct line line;
        result = parse_line(&at, &line);
        for (size_t i = 0; result == PARSE_OK && i < line.count; i++)
            show_command(out, &line.commands[i]);
        if (result != PARSE_OK)
            fprintf(out, "%s: %s", result == PARSE_ERROR ? "error" : "more", line.error);
        else if (line.count)
            CHECK(line.commands[line.count - 1].joiner <= JOIN_BACKGROUND);
        line_free(&line);
    }
    fclose(out);
    free(exact);
    return shown;
}

TEST(words_and_quotes)
{
    CHECK_STR(show(" a\tb  c "), "[a][b][c];");
    CHECK_STR(show("a 'b  c' \"d;e\" f\\ g '' x'y'\"z\""), "[a][b  c][d;e][f g][][xyz];");
    CHECK_STR(show("a '\"\\' \"'\\\"\\\\\\n\""), "[a][\"\\]['\"\\\\n];");
    CHECK_STR(show("a b\\\nc \\\n d '1\n2'"), "[a][bc][d][1\n2];");
    CHECK_STR(show("# it's | all\na#b # c\n\n'#'"), "[a#b];[#];");
}

TEST(parameters)
{
    CHECK_STR(show("a $? \"$?\" '$?' \\$? x${?}y"), "[a][7][7][$?][$?][x7y];");
    CHECK_STR(show("a x$two\"y\" \"$two\""), "[a][x][a]['b'][y][ a  'b' ];");
    CHECK_STR(show("a $unset \"$unset\" $ $% >$two"), "[a][][$][$%]1>( a  'b' );");
}

TEST(joiners)
{
    CHECK_STR(show("a;b&c&&d||e&"), "[a];[b]&[c]&&[d]||[e]&");
    CHECK_STR(show("a|b |\n c||d '|'"), "[a]|[b]|[c]||[d][|];");
    CHECK_STR(show("a && # why\n\n b;\nc"), "[a]&&[b];[c];");
}

TEST(redirections)
{
    CHECK_STR(show("a<i >o 2>> e"), "[a]0<(i)1>(o)2>>(e);");
    CHECK_STR(show(">'o p' a 2>&1 b2>c 2 >&2"), "[a][b2][2]1>(o p)2>&(1)1>(c)1>&(2);");
}

TEST(asks_for_more)
{
    static const char *const scripts[] = {"a 'b",   "a \"b\n", "a &&", "a |",
                                          "a ||\n", "a \\\n",  "a\\"};

    for (size_t i = 0; i < sizeof(scripts) / sizeof(scripts[0]); i++)
        if (strncmp(show(scripts[i]), "more: ", 6) != 0)
            FAIL("`%s` gave `%s`", scripts[i], show(scripts[i]));
}

TEST(refuses_by_name)
{
    static const char *const cases[][2] = {
        {"; a", "missing"},     {"a;;", "missing"},         {"a && && b", "missing"},
        {"a >", "target"},      {"a > ;", "target"},        {"a | | b", "missing"},
        {"(a)", "parentheses"}, {"a $(b)", "substitution"}, {"a \"`b`\"", "substitution"},
        {"a <<E", "here-doc"},  {"a 3>b", "descriptors"},   {"a ${b:-c}", "only a name"},
        {"for a in b", "for,"}, {"a &>b", "2>&1"},          {"a \"$@\"", "$@"},
    };

    for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
        const char *shown = show(cases[i][0]);
        if (strncmp(shown, "error: ", 7) != 0 || !strstr(shown, cases[i][1]))
            FAIL("`%s` gave `%s`", cases[i][0], shown);
    }
}

TEST(scripts_as_editors_save_them)
{
    char windows[] = "\xef\xbb\xbf"
                     "a\r\nb \\\r\nc\r";
    char wide[] = "\xff\xfe"
                  "a\0";
    char binary[] = "a\0b";

    CHECK(!script_normalize(windows, sizeof(windows) - 1));
    CHECK_STR(show(windows), "[a];[b][c];");
    CHECK_STR(script_normalize(wide, sizeof(wide) - 1), "the file is UTF-16; save it as UTF-8");
    CHECK(script_normalize(binary, sizeof(binary) - 1));
}

/* Any text parses without a fault, and any text with each byte escaped is one argument. */
TEST(fuzz)
{
    static const char alphabet[] = "aab  2'\"\\$${}?#;&&|<>\xe9\n";
    unsigned seed = 1;

    for (int round = 0; round < 50000; round++) {
        char text[24] = "";
        char escaped[2 * sizeof(text)] = "";
        char wanted[sizeof(text) + 4];
        size_t length = 1 + rand_r(&seed) % (sizeof(text) - 1);

        for (size_t i = 0; i < length; i++) {
            text[i] = alphabet[rand_r(&seed) % (sizeof(alphabet) - 1)];
            escaped[2 * i] = '\\';
            escaped[2 * i + 1] = text[i];
        }
        show(text);
        snprintf(wanted, sizeof(wanted), "[%s];", text);
        if (!strchr(text, '\n'))
            CHECK_STR(show(escaped), wanted);
    }
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
