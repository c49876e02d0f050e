#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "filter.h"
#include "utility.h"

const char utility_usage[] = "wc [-l] [-w] [-c] [FILE...]";

static const char letters[] = "lwc";

enum measure {
    LINES,
    WORDS,
    BYTES,
    MEASURES,
};

static unsigned shown; /* a bit for each measure */

static void show(const unsigned long counts[MEASURES], const char *name)
{
    const char *separator = "";

    for (int i = 0; i < MEASURES; i++) {
        if (shown >> i & 1) {
            printf("%s%lu", separator, counts[i]);
            separator = " ";
        }
    }
    printf("%s%s\n", name ? " " : "", name ? name : "");
}

static void count(FILE *input, const char *name, void *context)
{
    static unsigned char block[0x8000];
    unsigned long counts[MEASURES] = {0};
    unsigned long *totals = context;
    bool in_word = false;
    ssize_t size;

    while ((size = (ssize_t)fread(block, 1, sizeof(block), input)) > 0) {
        counts[BYTES] += size;
        for (ssize_t i = 0; shown != 1 << BYTES && i < size; i++) {
            counts[LINES] += block[i] == '\n';
            counts[WORDS] += !in_word && !isspace(block[i]);
            in_word = !isspace(block[i]);
        }
    }
    if (ferror(input))
        return;
    for (int i = 0; i < MEASURES; i++)
        totals[i] += counts[i];
    show(counts, name);
}

int main(int argc, char **argv)
{
    unsigned long totals[MEASURES] = {0};
    int option;

    offer_help(argc, argv);
    while ((option = getopt(argc, argv, letters)) != -1) {
        if (option == '?')
            usage();
        shown |= 1U << (strchr(letters, option) - letters);
    }
    if (!shown)
        shown = ~0U;

    int status = filter_inputs(argc - optind, argv + optind, count, totals);
    if (argc - optind > 1)
        show(totals, "total");
    return finish(status);
}
