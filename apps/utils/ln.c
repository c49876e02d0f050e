#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "destination.h"
#include "options.h"
#include "utility.h"

const char utility_usage[] = "ln FILE... TARGET  (hard links; there are no symbolic ones)";

static int make_link(const char *from, const char *to)
{
    return link(from, to) < 0 ? fail("cannot link %s to %s: %s", to, from, strerror(errno)) : 0;
}

int main(int argc, char **argv)
{
    argc = read_options(argc, argv, "");
    return for_each_destination(argc, argv, make_link);
}
