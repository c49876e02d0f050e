#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "listing.h"
#include "utility.h"

const char utility_usage[] = "ls [-l] [-a] [PATH...]";

static bool with_sizes;
static bool with_hidden;

static int print_entry(const char *path, const char *name)
{
    struct stat status;

    if (with_sizes) {
        if (stat(path, &status) < 0)
            return fail("%s: %s", path, strerror(errno));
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
        if (listing.names[i][0] == '.' && !with_hidden)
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
        return fail("%s: %s", path, strerror(errno));
    if (!S_ISDIR(status.st_mode))
        return print_entry(path, path);
    if (with_heading)
        printf("%s:\n", path);
    return list_directory(path);
}

int main(int argc, char **argv)
{
    offer_help(argc, argv);
    opterr = 0;
    for (int option; (option = getopt(argc, argv, "la1")) != -1;) {
        if (option == '?')
            usage();
        with_sizes |= option == 'l';
        with_hidden |= option == 'a';
    }

    int status = optind >= argc ? list(".", false) : 0;
    for (int i = optind; i < argc; i++)
        status |= list(argv[i], argc - optind > 1);
    return finish(status);
}
