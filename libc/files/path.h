/* Paths as text. What ".." means is for the file systems to say: see mount.c. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define PATH_BYTES 1024 /* PATH_MAX */
#define PATH_NAME_MAX 255

enum path_stop {
    PATH_END,
    PATH_DOT,     /* at the end, and the last component was "." */
    PATH_DOT_DOT, /* after a "..", and the slashes that follow it */
};

/*
 * `text` has `*length` bytes, of which the last is a slash. This appends the components of `*path`,
 * but for empty ones and ".", and moves `*path` on. The result ends in a slash if it can only name
 * a directory. Gives where it stopped, or -ENAMETOOLONG.
 */
int path_append(char text[PATH_BYTES], size_t *length, const char **path);

/* Takes the last name, if there is one, off an absolute path that ends in a slash. */
void path_strip(char *text);

/* Adds a slash to an absolute path unless it ends in one. False if there is no room. */
bool path_end_in_slash(char text[PATH_BYTES]);
