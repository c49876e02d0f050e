#include "path.h"

#include <errno.h>
#include <string.h>

int path_normalize(char result[PATH_BYTES], const char *directory, const char *path)
{
    size_t length = 1; /* between components, the result ends in a slash */

    if (!*path)
        return -ENOENT;
    result[0] = '/';
    if (*path != '/') {
        length = strlen(directory);
        memcpy(result, directory, length + 1);
        if (result[length - 1] != '/')
            result[length++] = '/';
    }

    for (;; path++) {
        const char *name = path;
        while (*path && *path != '/')
            path++;

        size_t size = (size_t)(path - name);
        if (size == 2 && name[0] == '.' && name[1] == '.') {
            length -= length > 1;
            while (result[length - 1] != '/')
                length--;
        } else if (size > 1 || (size == 1 && name[0] != '.')) {
            if (size > PATH_NAME_MAX || length + size >= PATH_BYTES)
                return -ENAMETOOLONG;
            memcpy(result + length, name, size);
            length += size;
            if (*path)
                result[length++] = '/';
        }
        if (!*path)
            break;
    }
    if (length >= PATH_BYTES)
        return -ENAMETOOLONG;
    result[length] = '\0';
    return (int)length;
}
