#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "utility.h"

#define STATUS_INTERRUPTED 130

const char utility_usage[] = "cat [FILE...]";

static void write_all(const char *bytes, size_t size)
{
    while (size) {
        ssize_t count = write(STDOUT_FILENO, bytes, size);
        if (count < 0)
            exit(fail("cannot write: %s", strerror(errno)));
        bytes += count;
        size -= (size_t)count;
    }
}

static int copy(int fd, const char *name)
{
    static char block[65536];
    ssize_t count;

    while ((count = read(fd, block, sizeof(block))) > 0)
        write_all(block, (size_t)count);
    if (count < 0 && errno == EINTR)
        exit(STATUS_INTERRUPTED);
    return count < 0 ? fail("%s: %s", name, strerror(errno)) : 0;
}

static int copy_file(const char *path)
{
    if (strcmp(path, "-") == 0)
        return copy(STDIN_FILENO, "standard input");

    int fd = open(path, O_RDONLY);
    if (fd < 0)
        return fail("%s: %s", path, strerror(errno));
    int status = copy(fd, path);
    close(fd);
    return status;
}

int main(int argc, char **argv)
{
    offer_help(argc, argv);
    int status = argc < 2 ? copy_file("-") : 0;

    for (int i = 1; i < argc; i++)
        status |= copy_file(argv[i]);
    return status;
}
