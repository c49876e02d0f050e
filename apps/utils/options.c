#include "options.h"

#include <limits.h>
#include <string.h>

#include "utility.h"

static const char *values[UCHAR_MAX + 1]; /* "" for an option that takes none */

/* Reads the letters of one word. Gives whether the last took `next` for its value. */
static bool read_word(const char *word, const char *next, const char *letters)
{
    for (; *word; word++) {
        const char *known = *word == ':' ? NULL : strchr(letters, *word);
        if (!known || (known[1] == ':' && !word[1] && !next))
            usage();
        if (known[1] == ':') {
            values[(unsigned char)*word] = word[1] ? word + 1 : next;
            return !word[1];
        }
        values[(unsigned char)*word] = "";
    }
    return false;
}

int read_options(int argc, char **argv, const char *letters)
{
    bool ended = false;
    int count = 1;

    offer_help(argc, argv);
    for (int i = 1; i < argc; i++) {
        if (ended || argv[i][0] != '-' || !argv[i][1])
            argv[count++] = argv[i];
        else if (strcmp(argv[i], "--") == 0)
            ended = true;
        else
            i += read_word(argv[i] + 1, argv[i + 1], letters);
    }
    argv[count] = NULL;
    return count;
}

bool has_option(char letter)
{
    return option_value(letter) != NULL;
}

const char *option_value(char letter)
{
    return values[(unsigned char)letter];
}

int for_each_operand(int argc, char **argv, int (*act)(const char *operand))
{
    int failed = 0;

    if (argc < 2)
        usage();
    for (int i = 1; i < argc; i++)
        failed |= act(argv[i]);
    return failed;
}
