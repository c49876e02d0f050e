#include "listing.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int compare(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int add(struct listing *listing, const char *name)
{
    char **names = realloc(listing->names, (listing->count + 1) * sizeof(char *));

    if (!names)
        return ENOMEM;
    listing->names = names;
    names[listing->count] = strdup(name);
    return names[listing->count++] ? 0 : ENOMEM;
}

int listing_read(const char *directory, struct listing *listing)
{
    DIR *stream = opendir(directory);
    int error = 0;

    *listing = (struct listing){0};
    if (!stream)
        return errno;
    while (!error) {
        errno = 0;
        const struct dirent *entry = readdir(stream);
        if (!entry) {
            error = errno;
            break;
        }
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            error = add(listing, entry->d_name);
    }
    closedir(stream);

    if (error)
        listing_free(listing);
    else if (listing->count)
        qsort(listing->names, listing->count, sizeof(char *), compare);
    return error;
}

void listing_free(struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->names[i]);
    free(listing->names);
    *listing = (struct listing){0};
}
