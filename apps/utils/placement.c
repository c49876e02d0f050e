#include <stdio.h>
#include <string.h>

#include <chcore/process.h>

#include "utility.h"

const char utility_usage[] = "placement [auto|manual]";

int main(int argc, char **argv)
{
    enum placement_mode wanted = PLACEMENT_MODE_UNCHANGED;
    struct refusal why;

    offer_help(argc, argv);
    if (argc == 2 && strcmp(argv[1], "auto") == 0)
        wanted = PLACEMENT_AUTO;
    else if (argc == 2 && strcmp(argv[1], "manual") == 0)
        wanted = PLACEMENT_MANUAL;
    else if (argc != 1)
        usage();

    long mode = placement_set_mode(wanted, &why);
    if (mode < 0)
        return fail("%s", why.text);
    if (argc == 1)
        puts(mode == PLACEMENT_AUTO ? "auto" : "manual");
    return finish(0);
}
