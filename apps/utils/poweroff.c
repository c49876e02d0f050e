#include <string.h>

#include <chcore/process.h>

#include "utility.h"

const char utility_usage[] = "poweroff [STATUS]";

int main(int argc, char **argv)
{
    offer_help(argc, argv);
    long status = argc > 1 ? parse_number(argv[1], UINT8_MAX) : 0;
    if (argc > 2 || status < 0)
        usage();
    return fail("%s", strerror((int)-system_power_off((int)status)));
}
