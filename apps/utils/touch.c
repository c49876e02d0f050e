#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "utility.h"

const char utility_usage[] = "touch FILE...";

static int touch(const char *path)
{
    if (utimes(path, NULL) == 0)
        return 0;

    int fd = errno == ENOENT ? open(path, O_WRONLY | O_CREAT, DEFFILEMODE) : -1;
    return fd < 0 ? -1 : close(fd);
}

int main(int argc, char **argv)
{
    int failed = 0;

    read_options(argc, argv, "");
    if (optind >= argc)
        usage();
    for (int i = optind; i < argc; i++) {
        if (touch(argv[i]) < 0)
            failed = fail("%s: %s", argv[i], strerror(errno));
    }
    return failed;
}
