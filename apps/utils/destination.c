#include "destination.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "utility.h"

int for_each_destination(int argc, char **argv, int (*act)(const char *from, const char *to))
{
    const char *last = argv[argc - 1];
    struct stat status;
    int failed = 0;

    if (argc < 3)
        usage();
    if (stat(last, &status) < 0 || !S_ISDIR(status.st_mode))
        return argc == 3 ? act(argv[1], last) : fail("%s is not a directory", last);
    for (int i = 1; i < argc - 1; i++) {
        char source[PATH_MAX + 1];
        char target[2 * PATH_MAX + 2];

        strlcpy(source, argv[i], sizeof(source));

        /* ".." has no name to give its copy, and would lead out of the directory. */
        const char *name = last_name(source);
        snprintf(target, sizeof(target), "%s/%s", last, strcmp(name, "..") == 0 ? "." : name);
        failed |= act(argv[i], target);
    }
    return failed;
}
