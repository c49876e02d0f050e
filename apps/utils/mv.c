#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <chcore/fs.h>

#include "destination.h"
#include "options.h"
#include "tree.h"
#include "utility.h"

const char utility_usage[] = "mv SOURCE... TARGET";

static int refuse(const char *from, const char *to)
{
    return fail("cannot move %s to %s: %s", from, to, strerror(errno));
}

/* Neither the source nor what the target replaces goes until the whole copy is durable. */
static int move_across(const char *from, const char *to)
{
    char copy[PATH_MAX + 1];
    char unfinished[2 * PATH_MAX];

    if (access(from, W_OK) < 0)
        return refuse(from, to);
    strlcpy(copy, to, sizeof(copy));
    snprintf(unfinished, sizeof(unfinished), "%s/.mv-%d", dirname(copy), getpid());
    if (tree_copy(from, unfinished, true) || (rename(unfinished, to) < 0 && refuse(from, to))) {
        if (access(unfinished, F_OK) == 0)
            tree_remove(unfinished);
        return 1;
    }
    errno = -fs_sync_all();
    return errno ? refuse(from, to) : tree_remove(from);
}

static int move(const char *from, const char *to)
{
    if (rename(from, to) == 0)
        return 0;
    return errno == EXDEV ? move_across(from, to) : refuse(from, to);
}

int main(int argc, char **argv)
{
    argc = read_options(argc, argv, "f");
    return for_each_destination(argc, argv, move);
}
