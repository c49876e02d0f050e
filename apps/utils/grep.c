#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "filter.h"
#include "utility.h"

#define STATUS_NO_MATCH 1
#define STATUS_TROUBLE 2

const char utility_usage[] = "grep [-E | -F] [-i] [-v] [-n] [-c] [-q] PATTERN [FILE...]";

struct search {
    regex_t pattern;
    bool inverted, numbered, counting, quiet, named;
    bool found, failed;
};

static bool is_selected(struct search *search, const char *line, size_t length)
{
    /* The bounds let a line hold NUL bytes. */
    regmatch_t bounds = {.rm_eo = (regoff_t)length};
    int result = regexec(&search->pattern, line, 0, &bounds, REG_STARTEND);

    if (result != 0 && result != REG_NOMATCH)
        search->failed = fail("out of memory");
    return (result == 0) != search->inverted;
}

static void search_input(FILE *input, const char *name, void *context)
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
        if (search->quiet)
            exit(0);
        selected++;
        if (search->counting)
            continue;
        if (search->named)
            printf("%s:", name);
        if (search->numbered)
            printf("%lu:", number);
        fwrite(line, 1, length, stdout);
        putchar('\n');
    }
    if (!feof(input) && !ferror(input))
        search->failed = fail("a line is too long for the memory");
    if (search->counting && !search->quiet)
        printf("%s%s%lu\n", search->named ? name : "", search->named ? ":" : "", selected);
    search->found |= selected != 0;
    free(line);
}

/* Gives regcomp's flags. */
static int parse_options(int argc, char **argv, struct search *search)
{
    int syntax = REG_BASIC, flags = REG_NOSUB;
    int option;

    while ((option = getopt(argc, argv, "EFivncq")) != -1) {
        if (option == '?')
            usage();
        if (option == 'E' || option == 'F')
            syntax = option == 'E' ? REG_EXTENDED : REG_NOSPEC;
        flags |= option == 'i' ? REG_ICASE : 0;
        search->inverted |= option == 'v';
        search->numbered |= option == 'n';
        search->counting |= option == 'c';
        search->quiet |= option == 'q';
    }
    if (optind >= argc)
        usage();
    return syntax | flags;
}

int main(int argc, char **argv)
{
    struct search search = {0};
    char reason[128];

    offer_help(argc, argv);
    int flags = parse_options(argc, argv, &search);
    const char *pattern = argv[optind++];
    /* An empty pattern matches every line, but regcomp refuses it. */
    int error = *pattern ? regcomp(&search.pattern, pattern, flags)
                         : regcomp(&search.pattern, "^", REG_NOSUB);
    if (error) {
        regerror(error, &search.pattern, reason, sizeof(reason));
        fail("%s: %s", pattern, reason);
        return STATUS_TROUBLE;
    }
    search.named = argc - optind > 1;
    if (finish(filter_inputs(argc - optind, argv + optind, search_input, &search)) || search.failed)
        return STATUS_TROUBLE;
    return search.found ? 0 : STATUS_NO_MATCH;
}
