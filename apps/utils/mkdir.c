#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "utility.h"

const char utility_usage[] = "mkdir [-p] DIRECTORY...";

static int make_with_parents(char *path)
{
    struct stat status;

    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        int result = slash == path ? 0 : mkdir(path, ACCESSPERMS);
        *slash = '/';
        if (result < 0 && errno != EEXIST)
            return -1;
    }
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? 0 : mkdir(path, ACCESSPERMS);
}

int main(int argc, char **argv)
{
    int failed = 0;

    read_options(argc, argv, "p");
    if (optind >= argc)
        usage();
    for (int i = optind; i < argc; i++) {
        if ((has_option('p') ? make_with_parents(argv[i]) : mkdir(argv[i], ACCESSPERMS)) < 0)
            failed = fail("%s: %s", argv[i], strerror(errno));
    }
    return failed;
}
