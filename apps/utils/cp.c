#include <sys/stat.h>

#include "destination.h"
#include "options.h"
#include "tree.h"
#include "utility.h"

const char utility_usage[] = "cp [-r] [-p] SOURCE... TARGET";

static int copy(const char *from, const char *to)
{
    struct stat status;
    bool is_recursive = has_option('r') || has_option('R') || has_option('a');

    if (!is_recursive && stat(from, &status) == 0 && S_ISDIR(status.st_mode))
        return fail("%s is a directory; -r copies one", from);
    return tree_copy(from, to, has_option('p') || has_option('a'));
}

int main(int argc, char **argv)
{
    argc = read_options(argc, argv, "rRpaf");
    return for_each_destination(argc, argv, copy);
}
