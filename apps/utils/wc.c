#include <ctype.h>

#include "filter.h"
#include "options.h"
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

static const char *count(FILE *input, const char *name, void *context)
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
        return NULL;
    for (int i = 0; i < MEASURES; i++)
        totals[i] += counts[i];
    show(counts, name);
    return NULL;
}

int main(int argc, char **argv)
{
    unsigned long totals[MEASURES] = {0};

    argc = read_options(argc, argv, letters);
    for (int i = 0; i < MEASURES; i++)
        shown |= (unsigned)has_option(letters[i]) << i;
    if (!shown)
        shown = ~0U;

    int status = filter_inputs(argc, argv, count, totals);
    if (argc > 2)
        show(totals, "total");
    return finish(status);
}
