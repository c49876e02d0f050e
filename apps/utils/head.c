#include <ctype.h>
#include <limits.h>

#include "filter.h"
#include "options.h"
#include "utility.h"

const char utility_usage[] = "head [-n LINES | -LINES | -c BYTES] [FILE...]";

struct limit {
    long count;
    bool bytes;
    bool titled;
    bool started;
};

static const char *copy_start(FILE *input, const char *name, void *context)
{
    struct limit *limit = context;
    int byte;

    if (limit->titled)
        printf("%s==> %s <==\n", limit->started ? "\n" : "", name);
    limit->started = true;
    for (long left = limit->count; left && (byte = getc_unlocked(input)) != EOF;) {
        if (putchar_unlocked(byte) == EOF)
            break;
        left -= limit->bytes || byte == '\n';
    }
    return NULL;
}

int main(int argc, char **argv)
{
    struct limit limit = {.count = 10};

    if (argc > 1 && argv[1][0] == '-' && isdigit((unsigned char)argv[1][1])) {
        limit.count = parse_number(argv[1] + 1, INT_MAX);
        argv[1] = argv[0];
        argv++;
        argc--;
    }
    argc = read_options(argc, argv, "n:c:");
    limit.bytes = has_option('c');
    if (has_option('c') || has_option('n'))
        limit.count = parse_number(option_value(limit.bytes ? 'c' : 'n'), INT_MAX);
    if (limit.count < 0)
        usage();
    limit.titled = argc > 2;
    return finish(filter_inputs(argc, argv, copy_start, &limit));
}
