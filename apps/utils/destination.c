#include "destination.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "utility.h"

int for_each_destination(int argc, char **argv, int (*act)(const char *from, const char *to))
{
    const char *last = argv[argc - 1];
    struct stat status;
    int failed = 0;

    if (argc - optind < 2)
        usage();
    if (stat(last, &status) < 0 || !S_ISDIR(status.st_mode))
        return argc - optind == 2 ? act(argv[optind], last) : fail("%s is not a directory", last);
    for (int i = optind; i < argc - 1; i++) {
        char source[PATH_MAX + 1];
        char target[2 * PATH_MAX + 2];

        strlcpy(source, argv[i], sizeof(source));
        snprintf(target, sizeof(target), "%s/%s", last, last_name(source));
        failed |= act(argv[i], target);
    }
    return failed;
}
