#include <stdlib.h>
#include <string.h>

#include <chcore/lock.h>

#include "utility.h"

const char utility_usage[] = "sleep SECONDS[s|m|h]";

int main(int argc, char **argv)
{
    offer_help(argc, argv);
    if (argc != 2)
        usage();

    char *unit;
    double ns = strtod(argv[1], &unit) * 1e9;
    if (unit == argv[1] || !(ns >= 0))
        usage();
    if (strcmp(unit, "m") == 0)
        ns *= 60;
    else if (strcmp(unit, "h") == 0)
        ns *= 3600;
    else if (*unit && strcmp(unit, "s") != 0)
        usage();

    long result =
        usys_sleep(ns < (double)INT64_MAX ? deadline_after((uint64_t)ns) : DEADLINE_NEVER);
    return result < 0 ? fail("%s", strerror((int)-result)) : 0;
}
