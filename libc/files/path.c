#include "path.h"

#include <errno.h>
#include <string.h>

int path_append_each(char text[PATH_BYTES], size_t *length, const char **path)
{
    enum path_stop stop = PATH_END;
    const char *next = *path;
    size_t end = *length;

    while (*next && stop != PATH_DOT_DOT) {
        const char *name = next;
        while (*next && *next != '/')
            next++;

        size_t size = (size_t)(next - name);
        if (name[0] == '.' && size <= 2 && next[-1] == '.') {
            stop = size == 1 ? PATH_DOT : PATH_DOT_DOT;
        } else if (size) {
            size_t with_slash = size + (*next == '/');
            if (size > PATH_NAME_MAX || end + with_slash >= PATH_BYTES)
                return -ENAMETOOLONG;
            memcpy(text + end, name, with_slash);
            end += with_slash;
            stop = PATH_END;
        }
        while (*next == '/')
            next++;
    }
    text[end] = '\0';
    *length = end;
    *path = next;
    return stop;
}

void path_strip(char *text)
{
    size_t length = strlen(text);

    length -= length > 1;
    while (text[length - 1] != '/')
        length--;
    text[length] = '\0';
}

bool path_end_in_slash(char text[PATH_BYTES])
{
    size_t length = strlen(text);

    if (text[length - 1] == '/')
        return true;
    if (length == PATH_BYTES - 1)
        return false;
    memcpy(text + length, "/", sizeof("/"));
    return true;
}
