/* Paths as text. What ".." means is for the file systems to say: see mount.c. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define PATH_BYTES 1024 /* PATH_MAX */
#define PATH_NAME_MAX 255

enum path_stop {
    PATH_END,
    PATH_DOT,     /* at the end, and the last component was "." */
    PATH_DOT_DOT, /* after a "..", and the slashes that follow it */
};

#define PATH_VECTOR_BYTES 16

typedef char path_vector __attribute__((vector_size(PATH_VECTOR_BYTES), may_alias, aligned(1)));

/* Whether a slash or a dot follows any slash. PATH_VECTOR_BYTES zeros must come after the `size`
 * bytes.
 */
static inline bool path_may_need_cleaning(const char *text, size_t size)
{
    path_vector found = {0};

    /* '.' and '/' differ only in their lowest bit. */
    for (size_t at = 0; at < size; at += PATH_VECTOR_BYTES)
        found |= (*(const path_vector *)(text + at) == '/') &
                 ((*(const path_vector *)(text + at + 1) | 1) == '/');
    return __builtin_ia32_pmovmskb128(found);
}

/* Most paths are short and need no cleaning, and can be copied whole. Gives whether this one was.
 */
static inline bool path_append_plain(char text[PATH_BYTES], size_t *length, const char **path)
{
    const char *names = *path + (**path == '/');
    size_t size = strlen(names);
    char *end = text + *length;

    if (size > PATH_NAME_MAX || *length + size + PATH_VECTOR_BYTES > PATH_BYTES)
        return false;
    memcpy(end, names, size + 1);
    memset(end + size, 0, PATH_VECTOR_BYTES);
    if (path_may_need_cleaning(end - 1, size + 1))
        return false;
    *length += size;
    *path = names + size;
    return true;
}

int path_append_each(char text[PATH_BYTES], size_t *length, const char **path);

/*
 * `text` has `*length` bytes, of which the last is a slash. This appends the components of `*path`,
 * but for empty ones and ".", and moves `*path` on. The result ends in a slash if it can only name
 * a directory. Gives where it stopped, or -ENAMETOOLONG.
 */
static inline int path_append(char text[PATH_BYTES], size_t *length, const char **path)
{
    return path_append_plain(text, length, path) ? PATH_END : path_append_each(text, length, path);
}

/* Takes the last name, if there is one, off an absolute path that ends in a slash. */
void path_strip(char *text);

/* Adds a slash to an absolute path unless it ends in one. False if there is no room. */
bool path_end_in_slash(char text[PATH_BYTES]);
