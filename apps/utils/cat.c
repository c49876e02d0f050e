#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "filter.h"
#include "options.h"
#include "utility.h"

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

/* Copying a file onto its own end would go on until the disk is full. */
static bool feeds_itself(int fd)
{
    struct stat in, out;

    return fstat(fd, &in) == 0 && S_ISREG(in.st_mode) && fstat(STDOUT_FILENO, &out) == 0 &&
           in.st_dev == out.st_dev && in.st_ino == out.st_ino && in.st_size > 0;
}

/* By descriptor, so that whatever arrives is passed on at once. */
static const char *copy(FILE *input, const char *name, void *context)
{
    static char block[65536];
    ssize_t count;

    (void)name, (void)context;
    if (feeds_itself(fileno(input)))
        return "it is the output too";
    while ((count = read(fileno(input), block, sizeof(block))) > 0)
        write_all(block, (size_t)count);
    return count < 0 ? strerror(errno) : NULL;
}

int main(int argc, char **argv)
{
    argc = read_options(argc, argv, "u"); /* which asks for what it does anyway */
    return filter_inputs(argc, argv, copy, NULL);
}
