/* Paths as text. There are no symbolic links, so ".." can be resolved without a file system. */
#pragma once

#define PATH_BYTES 1024 /* PATH_MAX */
#define PATH_NAME_MAX 255

/*
 * Writes `path` as an absolute one with no ".", ".." or empty component. It ends in a slash if it
 * is the root, or if `path` can only name a directory. `directory`, used if `path` is relative, is
 * such a result. Gives the length, -ENOENT for an empty path, or -ENAMETOOLONG.
 */
int path_normalize(char result[PATH_BYTES], const char *directory, const char *path);
