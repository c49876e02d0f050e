#include <glob.h>

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct search {
    int flags;
    int (*on_error)(const char *path, int error);
    glob_t *found;
    char path[PATH_MAX]; /* what has matched so far; each level says how much of it is its own */
};

static int add(glob_t *found, const char *path, bool with_slash)
{
    size_t count = found->gl_offs + found->gl_pathc;
    char **paths = reallocarray(found->gl_pathv, count + 2, sizeof(*paths));
    size_t size = strlen(path) + with_slash + 1;

    if (!paths)
        return GLOB_NOSPACE;
    if (!found->gl_pathv)
        memset(paths, 0, count * sizeof(*paths));
    found->gl_pathv = paths;
    paths[count] = malloc(size);
    if (!paths[count])
        return GLOB_NOSPACE;
    strlcpy(paths[count], path, size);
    strlcat(paths[count], "/", size); /* if there is room for it */
    paths[count + 1] = NULL;
    found->gl_pathc++;
    return 0;
}

static int add_if_it_exists(struct search *search, size_t length)
{
    struct stat status;

    if (stat(search->path, &status) < 0)
        return 0;
    return add(search->found, search->path,
               search->flags & GLOB_MARK && S_ISDIR(status.st_mode) &&
                   search->path[length - 1] != '/');
}

static int report(const struct search *search, const char *directory, int error)
{
    if (error == ENOENT || error == ENOTDIR)
        return 0;
    bool stops = search->on_error && search->on_error(directory, error);
    return stops || search->flags & GLOB_ERR ? GLOB_ABORTED : 0;
}

static int descend(struct search *search, size_t length, const char *pattern);

/* Goes on below `name`, unless that makes the path longer than any can be. */
static int enter(struct search *search, size_t length, const char *name, const char *rest)
{
    size_t end = length + strlcpy(search->path + length, name, PATH_MAX - length);

    return end < PATH_MAX ? descend(search, end, rest) : 0;
}

static int enter_matches(struct search *search, size_t length, const char *name, const char *rest)
{
    int flags = FNM_PERIOD | (search->flags & GLOB_NOESCAPE ? FNM_NOESCAPE : 0);
    const char *path = length ? search->path : ".";
    DIR *directory = opendir(path);
    int result = 0;

    if (!directory)
        return report(search, path, errno);
    for (const struct dirent *entry; result == 0 && (errno = 0, entry = readdir(directory));) {
        if (fnmatch(name, entry->d_name, flags) == 0)
            result = enter(search, length, entry->d_name, rest);
    }
    search->path[length] = '\0';
    if (result == 0 && errno)
        result = report(search, path, errno);
    closedir(directory);
    return result;
}

/* Matches `pattern` below the first `length` bytes of the path, where that ends. */
static int descend(struct search *search, size_t length, const char *pattern)
{
    if (!*pattern)
        return add_if_it_exists(search, length);
    if (*pattern == '/')
        return enter(search, length, "/", pattern + 1);

    size_t size = strcspn(pattern, "/");
    char *name = strndup(pattern, size);
    if (!name)
        return GLOB_NOSPACE;
    int result = strpbrk(name, "*?[\\") ? enter_matches(search, length, name, pattern + size)
                                        : enter(search, length, name, pattern + size);
    free(name);
    return result;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

int glob(const char *pattern, int flags, int (*on_error)(const char *path, int error),
         glob_t *found)
{
    struct search search = {.flags = flags, .on_error = on_error, .found = found};

    if (!(flags & GLOB_APPEND))
        *found = (glob_t){.gl_offs = flags & GLOB_DOOFFS ? found->gl_offs : 0};

    size_t before = found->gl_pathc;
    int result = descend(&search, 0, pattern);
    if (found->gl_pathc == before && result == 0)
        return flags & GLOB_NOCHECK ? add(found, pattern, false) : GLOB_NOMATCH;
    if (found->gl_pathc > before && !(flags & GLOB_NOSORT))
        qsort(found->gl_pathv + found->gl_offs + before, found->gl_pathc - before, sizeof(char *),
              compare_paths);
    return result;
}

void globfree(glob_t *found)
{
    for (size_t i = 0; i < found->gl_pathc; i++)
        free(found->gl_pathv[found->gl_offs + i]);
    free(found->gl_pathv);
    found->gl_pathv = NULL;
    found->gl_pathc = 0;
}
