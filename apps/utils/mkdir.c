#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "options.h"
#include "utility.h"

const char utility_usage[] = "mkdir [-p] DIRECTORY...";

static int make_directory(const char *path)
{
    return mkdir(path, ACCESSPERMS) < 0 ? fail_on(path) : 0;
}

static int make_with_parents(const char *path)
{
    char parent[PATH_MAX + 1];
    struct stat status;

    strlcpy(parent, path, sizeof(parent));
    for (char *slash = strchr(parent, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (slash != parent && mkdir(parent, ACCESSPERMS) < 0 && errno != EEXIST)
            return fail_on(path);
        *slash = '/';
    }
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? 0 : make_directory(path);
}

int main(int argc, char **argv)
{
    argc = read_options(argc, argv, "p");
    return for_each_operand(argc, argv, has_option('p') ? make_with_parents : make_directory);
}
