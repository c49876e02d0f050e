#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "tree.h"
#include "utility.h"

const char utility_usage[] = "rm [-r] [-f] PATH...";

static int remove_one(const char *path)
{
    char copy[PATH_MAX + 1];

    strlcpy(copy, path, sizeof(copy));

    const char *name = last_name(copy);
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return fail("%s: will not remove . or ..", path);
    if (has_option('f') && access(path, F_OK) < 0 && errno == ENOENT)
        return 0;
    if (has_option('r') || has_option('R'))
        return tree_remove(path);
    return unlink(path) < 0 ? fail("%s: %s", path, strerror(errno)) : 0;
}

int main(int argc, char **argv)
{
    int failed = 0;

    read_options(argc, argv, "rRf");
    if (optind >= argc && !has_option('f'))
        usage();
    for (int i = optind; i < argc; i++)
        failed |= remove_one(argv[i]);
    return failed;
}
