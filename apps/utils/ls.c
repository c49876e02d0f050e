#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "listing.h"
#include "options.h"
#include "utility.h"

const char utility_usage[] = "ls [-l] [-a] [PATH...]";

static int print_entry(const char *path, const char *name)
{
    struct stat status;

    if (has_option('l')) {
        if (stat(path, &status) < 0)
            return fail_on(path);
        char kind = S_ISDIR(status.st_mode) ? 'd' : S_ISCHR(status.st_mode) ? 'c' : '-';
        printf("%c %10lld  ", kind, (long long)status.st_size);
    }
    puts(name);
    return 0;
}

static int list_directory(const char *directory)
{
    struct listing listing;
    int error = listing_read(directory, &listing);
    int status = 0;

    if (error)
        return fail("%s: %s", directory, strerror(error));
    for (size_t i = 0; i < listing.count; i++) {
        char path[PATH_MAX + NAME_MAX + 2];
        if (listing.names[i][0] == '.' && !has_option('a'))
            continue;
        snprintf(path, sizeof(path), "%s/%s", directory, listing.names[i]);
        status |= print_entry(path, listing.names[i]);
    }
    listing_free(&listing);
    return status;
}

static int list(const char *path, bool with_heading)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return fail_on(path);
    if (!S_ISDIR(status.st_mode))
        return print_entry(path, path);
    if (with_heading)
        printf("%s:\n", path);
    return list_directory(path);
}

int main(int argc, char **argv)
{
    argc = read_options(argc, argv, "la1");

    int status = argc < 2 ? list(".", false) : 0;
    for (int i = 1; i < argc; i++)
        status |= list(argv[i], argc > 2);
    return finish(status);
}
