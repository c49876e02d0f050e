/*
 * getopt, getopt_long and getopt_long_only, as GNU's behave. newlib's take a lone "-" for a bad
 * option, where POSIX makes it an operand.
 */
#include <getopt.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define END (-1)
#define OPERAND 1 /* the result for one, if the letters start with "-" */

char *optarg;
int optind = 1;
int opterr = 1;
int optopt = '?';

static char *cluster; /* what is left of a word of short options, or NULL */

/* The operands passed so far. The words from their end to optind are options. */
static int operands = 1;
static int operands_end = 1;

struct parse {
    int argc;
    char **argv;
    const char *letters; /* after the prefixes that the next three stand for */
    bool permutes;
    bool gives_operands;
    bool is_quiet;
    const struct option *names; /* or NULL */
    int *index;
    bool names_take_one_dash;
};

__attribute__((format(printf, 3, 4))) static int complain(const struct parse *parse, int option,
                                                          const char *format, ...)
{
    va_list arguments;

    optopt = option;
    if (!opterr || parse->is_quiet)
        return '?';
    va_start(arguments, format);
    (void)fprintf(stderr, "%s: ", parse->argv[0]);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    return '?';
}

/* Takes the next word as the argument of the option that is `length` bytes at `name`. */
static int take_argument(const struct parse *parse, int option, const char *name, int length)
{
    if (optind < parse->argc) {
        optarg = parse->argv[optind++];
        return 0;
    }
    complain(parse, option, "option '%.*s' needs an argument\n", length, name);
    return parse->is_quiet ? ':' : '?';
}

static const char *find_letter(const struct parse *parse, char letter)
{
    return letter == ':' ? NULL : strchr(parse->letters, letter);
}

static int take_letter(const struct parse *parse)
{
    const char name[] = {'-', *cluster++};
    const char *letter = find_letter(parse, name[1]);
    int error = 0;

    if (letter && letter[1] == ':' && *cluster)
        optarg = cluster;
    if (optarg || !*cluster) {
        cluster = NULL;
        optind++;
    }
    if (!letter)
        return complain(parse, name[1], "unknown option '%.2s'\n", name);
    if (letter[1] == ':' && letter[2] != ':' && !optarg)
        error = take_argument(parse, name[1], name, sizeof(name));
    return error ? error : name[1];
}

static bool mean_the_same(const struct option *a, const struct option *b)
{
    return a->has_arg == b->has_arg && a->flag == b->flag && a->val == b->val;
}

/* The option that has this name, or else the first whose name starts so; or NULL. */
static const struct option *find_name(const struct parse *parse, const char *name,
                                      bool *is_ambiguous)
{
    size_t length = strcspn(name, "=");
    const struct option *found = NULL;

    *is_ambiguous = false;
    for (const struct option *option = parse->names; option->name; option++) {
        if (strncmp(option->name, name, length) != 0)
            continue;
        if (!option->name[length]) {
            *is_ambiguous = false;
            return option;
        }
        if (found)
            *is_ambiguous |= parse->names_take_one_dash || !mean_the_same(found, option);
        else
            found = option;
    }
    return found;
}

static int take_name(const struct parse *parse, const struct option *option, bool is_ambiguous)
{
    char *word = parse->argv[optind++];
    int length = (int)strcspn(word, "=");
    int error = 0;

    if (!option || is_ambiguous)
        return complain(parse, 0, "%s option '%.*s'\n", option ? "ambiguous" : "unknown", length,
                        word);
    if (word[length] && option->has_arg == no_argument)
        return complain(parse, option->val, "option '%.*s' takes no argument\n", length, word);
    if (word[length])
        optarg = word + length + 1;
    else if (option->has_arg == required_argument)
        error = take_argument(parse, option->val, word, length);
    if (error)
        return error;
    if (parse->index)
        *parse->index = (int)(option - parse->names);
    if (!option->flag)
        return option->val;
    *option->flag = option->val;
    return 0;
}

static int take_option(const struct parse *parse)
{
    char *word = parse->argv[optind];
    bool has_two_dashes = word[1] == '-';
    bool may_be_letter = !has_two_dashes && find_letter(parse, word[1]);

    if (parse->names &&
        (has_two_dashes || (parse->names_take_one_dash && (word[2] || !may_be_letter)))) {
        bool is_ambiguous;
        const struct option *option = find_name(parse, word + 1 + has_two_dashes, &is_ambiguous);

        if (option || !may_be_letter)
            return take_name(parse, option, is_ambiguous);
    }
    cluster = word + 1;
    return take_letter(parse);
}

static void move_options_before_operands(char **argv)
{
    for (; operands_end < optind; operands++, operands_end++) {
        char *option = argv[operands_end];

        memmove(argv + operands + 1, argv + operands, (operands_end - operands) * sizeof(*argv));
        argv[operands] = option;
    }
}

static bool is_operand(const char *word)
{
    return word[0] != '-' || !word[1];
}

static int take_word(const struct parse *parse)
{
    char **argv = parse->argv;

    if (operands_end > optind) /* the program has gone back */
        operands = operands_end = optind;
    move_options_before_operands(argv);
    while (parse->permutes && optind < parse->argc && is_operand(argv[optind]))
        operands_end = ++optind;

    if (optind < parse->argc && strcmp(argv[optind], "--") == 0) {
        optind++;
        move_options_before_operands(argv);
    } else if (optind < parse->argc && !is_operand(argv[optind])) {
        return take_option(parse);
    } else if (optind < parse->argc && parse->gives_operands) {
        optarg = argv[optind++];
        return OPERAND;
    }
    optind = operands_end = operands;
    return END;
}

static int next(int argc, char *const argv[], const char *letters, const struct option *names,
                int *index, bool names_take_one_dash)
{
    bool has_mode = *letters == '+' || *letters == '-';
    struct parse parse = {
        .argc = argc,
        .argv = (char **)argv,
        .letters = letters + has_mode,
        .permutes = !has_mode && !getenv("POSIXLY_CORRECT"),
        .gives_operands = *letters == '-',
        .is_quiet = letters[has_mode] == ':',
        .names = names,
        .names_take_one_dash = names_take_one_dash,
    };

    parse.index = index;
    optarg = NULL;
    if (optind == 0) { /* GNU's way to start again */
        optind = operands = operands_end = 1;
        cluster = NULL;
    }
    if (optind > argc)
        return END;
    return cluster ? take_letter(&parse) : take_word(&parse);
}

int getopt(int argc, char *const argv[], const char *letters)
{
    return next(argc, argv, letters, NULL, NULL, false);
}

int getopt_long(int argc, char *const argv[], const char *letters, const struct option *names,
                int *index)
{
    return next(argc, argv, letters, names, index, false);
}

int getopt_long_only(int argc, char *const argv[], const char *letters, const struct option *names,
                     int *index)
{
    return next(argc, argv, letters, names, index, true);
}
