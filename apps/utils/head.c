#include <ctype.h>
#include <limits.h>
#include <unistd.h>

#include "filter.h"
#include "utility.h"

const char utility_usage[] = "head [-n LINES | -LINES | -c BYTES] [FILE...]";

struct limit {
    long count;
    bool bytes;
    bool titled;
    bool started;
};

static void copy_start(FILE *input, const char *name, void *context)
{
    struct limit *limit = context;
    int byte;

    if (limit->titled)
        printf("%s==> %s <==\n", limit->started ? "\n" : "", name);
    limit->started = true;
    for (long left = limit->count; left && (byte = getc_unlocked(input)) != EOF;) {
        if (putchar_unlocked(byte) == EOF)
            return;
        left -= limit->bytes || byte == '\n';
    }
}

int main(int argc, char **argv)
{
    struct limit limit = {.count = 10};
    int option;

    offer_help(argc, argv);
    if (argc > 1 && argv[1][0] == '-' && isdigit((unsigned char)argv[1][1])) {
        limit.count = parse_number(argv[1] + 1, INT_MAX);
        argv[1] = argv[0];
        argv++;
        argc--;
    }
    while ((option = getopt(argc, argv, "n:c:")) != -1) {
        if (option == '?')
            usage();
        limit.count = parse_number(optarg, INT_MAX);
        limit.bytes = option == 'c';
    }
    if (limit.count < 0)
        usage();
    limit.titled = argc - optind > 1;
    return finish(filter_inputs(argc - optind, argv + optind, copy_start, &limit));
}
