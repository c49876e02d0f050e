#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "options.h"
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
    return unlink(path) < 0 ? fail_on(path) : 0;
}

int main(int argc, char **argv)
{
    argc = read_options(argc, argv, "rRf");
    return argc < 2 && has_option('f') ? 0 : for_each_operand(argc, argv, remove_one);
}
