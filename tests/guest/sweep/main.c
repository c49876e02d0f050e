/* sweep STRIDE|thorough [CASE...] [-- START+SIZE...]: ranges of kernel code, in hexadecimal. */
#include <stdlib.h>

#include "troupe.h"

char **kernel_ranges;
unsigned stride;
bool is_thorough;

int main(int argc, char **argv)
{
    int count = 1;

    while (count < argc && strcmp(argv[count], "--") != 0)
        count++;
    kernel_ranges = argv + count + (count < argc);
    stride = count > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 0;
    is_thorough = count > 1 && strcmp(argv[1], "thorough") == 0;
    stride += is_thorough;
    if (!stride) {
        fputs("usage: sweep STRIDE|thorough [CASE...] [-- START+SIZE...]\n", stderr);
        return 2;
    }
    return run_tests(count - 1, argv + 1);
}
