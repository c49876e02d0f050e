#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "utility.h"

const char utility_usage[] = "rmdir DIRECTORY...";

int main(int argc, char **argv)
{
    int failed = 0;

    read_options(argc, argv, "");
    if (optind >= argc)
        usage();
    for (int i = optind; i < argc; i++) {
        if (rmdir(argv[i]) < 0)
            failed = fail("%s: %s", argv[i], strerror(errno));
    }
    return failed;
}
