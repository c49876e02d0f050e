#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "options.h"
#include "utility.h"

const char utility_usage[] = "touch FILE...";

static int touch(const char *path)
{
    if (utimes(path, NULL) == 0)
        return 0;

    int fd = errno == ENOENT ? open(path, O_WRONLY | O_CREAT, DEFFILEMODE) : -1;
    return fd < 0 || close(fd) < 0 ? fail_on(path) : 0;
}

int main(int argc, char **argv)
{
    argc = read_options(argc, argv, "");
    return for_each_operand(argc, argv, touch);
}
