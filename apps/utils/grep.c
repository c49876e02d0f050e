#include <regex.h>
#include <stdlib.h>

#include "filter.h"
#include "options.h"
#include "utility.h"

#define STATUS_NO_MATCH 1
#define STATUS_TROUBLE 2

const char utility_usage[] = "grep [-E | -F] [-i] [-v] [-n] [-c] [-q] PATTERN [FILE...]";

struct search {
    regex_t pattern;
    bool named, found, failed;
};

static bool is_selected(struct search *search, const char *line, size_t length)
{
    /* The bounds let a line hold NUL bytes. */
    regmatch_t bounds = {.rm_eo = (regoff_t)length};
    int result = regexec(&search->pattern, line, 0, &bounds, REG_STARTEND);

    if (result != 0 && result != REG_NOMATCH)
        search->failed = fail("out of memory");
    return (result == 0) != has_option('v');
}

static const char *search_input(FILE *input, const char *name, void *context)
{
    struct search *search = context;
    unsigned long number = 0, selected = 0;
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length;

    while ((length = getline(&line, &capacity, input)) > 0) {
        length -= line[length - 1] == '\n';
        number++;
        if (!is_selected(search, line, length))
            continue;
        if (has_option('q'))
            exit(0);
        selected++;
        if (has_option('c'))
            continue;
        if (search->named)
            printf("%s:", name);
        if (has_option('n'))
            printf("%lu:", number);
        fwrite(line, 1, length, stdout);
        putchar('\n');
    }
    if (has_option('c') && !has_option('q'))
        printf("%s%s%lu\n", search->named ? name : "", search->named ? ":" : "", selected);
    search->found |= selected != 0;
    free(line);
    return feof(input) ? NULL : "a line is too long for the memory";
}

static int regcomp_flags(void)
{
    int syntax = has_option('F') ? REG_NOSPEC : has_option('E') ? REG_EXTENDED : REG_BASIC;

    return syntax | REG_NOSUB | (has_option('i') ? REG_ICASE : 0);
}

int main(int argc, char **argv)
{
    struct search search = {0};
    char reason[128];

    argc = read_options(argc, argv, "EFivncq");
    if (argc < 2)
        usage();
    const char *pattern = argv[1];
    int error = regcomp(&search.pattern, pattern, regcomp_flags());
    if (error) {
        regerror(error, &search.pattern, reason, sizeof(reason));
        fail("%s: %s", pattern, reason);
        return STATUS_TROUBLE;
    }
    search.named = argc > 3;
    if (finish(filter_inputs(argc - 1, argv + 1, search_input, &search)) || search.failed)
        return STATUS_TROUBLE;
    return search.found ? 0 : STATUS_NO_MATCH;
}
