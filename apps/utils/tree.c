#include "tree.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "listing.h"
#include "utility.h"

#define PIECE_BYTES (120 * 1024)
#define CHILD_PATH_BYTES (PATH_MAX + NAME_MAX + 2)

static int pump(int in, const char *from, int out, const char *to)
{
    static char bytes[PIECE_BYTES];

    for (ssize_t size; (size = read(in, bytes, sizeof(bytes)));) {
        if (size < 0)
            return fail_on(from);
        for (ssize_t done = 0, written; done < size; done += written) {
            written = write(out, bytes + done, size - done);
            if (written < 0)
                return fail_on(to);
        }
    }
    return 0;
}

static int copy_file(const char *from, const char *to, mode_t mode)
{
    int in = open(from, O_RDONLY);

    if (in < 0)
        return fail_on(from);

    int out = open(to, O_WRONLY | O_CREAT | O_TRUNC, mode);
    int failed = out < 0 ? fail_on(to) : pump(in, from, out, to);
    if (out >= 0 && close(out) < 0 && !failed)
        failed = fail_on(to);
    close(in);
    return failed;
}

static int copy_directory(const char *from, const char *to, mode_t mode, bool preserves)
{
    struct listing listing;
    struct stat status;
    int failed = 0;

    if ((stat(to, &status) < 0 || !S_ISDIR(status.st_mode)) && mkdir(to, mode) < 0)
        return fail_on(to);
    errno = listing_read(from, &listing);
    if (errno)
        return fail_on(from);
    for (size_t i = 0; i < listing.count; i++) {
        char source[CHILD_PATH_BYTES];
        char target[CHILD_PATH_BYTES];

        snprintf(source, sizeof(source), "%s/%s", from, listing.names[i]);
        snprintf(target, sizeof(target), "%s/%s", to, listing.names[i]);
        failed |= tree_copy(source, target, preserves);
    }
    listing_free(&listing);
    return failed;
}

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Whether `path`, which need not exist, is that file or lies below it. */
static bool is_within(const char *path, const struct stat *file)
{
    char copy[CHILD_PATH_BYTES];
    char above[2 * PATH_MAX];
    struct stat status;
    struct stat below = {0};
    bool exists = stat(path, &status) == 0;

    if (!S_ISDIR(file->st_mode))
        return exists && is_same(&status, file);
    strlcpy(copy, path, sizeof(copy));
    strlcpy(above, exists && S_ISDIR(status.st_mode) ? copy : dirname(copy), sizeof(above));
    /* The root is its own parent. */
    for (; stat(above, &status) == 0 && !is_same(&status, &below); below = status) {
        if (is_same(&status, file))
            return true;
        if (strlcat(above, "/..", sizeof(above)) >= sizeof(above))
            break;
    }
    return false;
}

int tree_copy(const char *from, const char *to, bool preserves)
{
    struct stat status;

    if (stat(from, &status) < 0)
        return fail_on(from);
    if (is_within(to, &status))
        return fail("cannot copy %s onto itself, %s", from, to);

    mode_t mode = status.st_mode & ACCESSPERMS;
    if (S_ISDIR(status.st_mode) ? copy_directory(from, to, mode, preserves)
                                : copy_file(from, to, mode))
        return 1;

    struct timespec times[] = {status.st_atim, status.st_mtim};
    if (preserves &&
        (chmod(to, status.st_mode & ALLPERMS) < 0 || utimensat(AT_FDCWD, to, times, 0) < 0))
        return fail_on(to);
    return 0;
}

int tree_remove(const char *path)
{
    struct listing listing;
    int failed = 0;

    if (unlink(path) == 0)
        return 0;
    if (errno != EISDIR)
        return fail_on(path);
    errno = listing_read(path, &listing);
    if (errno)
        return fail_on(path);
    for (size_t i = 0; i < listing.count; i++) {
        char child[CHILD_PATH_BYTES];

        snprintf(child, sizeof(child), "%s/%s", path, listing.names[i]);
        failed |= tree_remove(child);
    }
    listing_free(&listing);
    return failed || (rmdir(path) < 0 && fail_on(path));
}
