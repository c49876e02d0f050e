#include "options.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "utility.h"

static const char *values[UCHAR_MAX + 1]; /* "" for an option that takes none */

int read_options(int argc, char **argv, const char *letters)
{
    offer_help(argc, argv);
    opterr = 0;
    for (int option; (option = getopt(argc, argv, letters)) != -1;) {
        if (option == '?')
            usage();
        values[(unsigned char)option] = optarg ? optarg : "";
    }
    memmove(argv + 1, argv + optind, (size_t)(argc - optind + 1) * sizeof(*argv));
    return argc - optind + 1;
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
