#include "path.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

#define VECTOR_BYTES 16

typedef char vector __attribute__((vector_size(VECTOR_BYTES), may_alias, aligned(1)));

/* Whether a slash or a dot follows any slash. VECTOR_BYTES zeros must come after the `size` bytes.
 */
static inline bool may_need_cleaning(const char *text, size_t size)
{
    vector found = {0};

    /* '.' and '/' differ only in their lowest bit. */
    for (size_t at = 0; at < size; at += VECTOR_BYTES)
        found |=
            (*(const vector *)(text + at) == '/') & ((*(const vector *)(text + at + 1) | 1) == '/');
    return __builtin_ia32_pmovmskb128(found);
}

/* Most paths are short and need no cleaning, and can be copied whole. Gives whether this one was.
 */
static inline bool append_plain(char text[PATH_BYTES], size_t *length, const char **path)
{
    const char *names = *path + (**path == '/');
    size_t size = strlen(names);
    char *end = text + *length;

    if (size > PATH_NAME_MAX || *length + size + VECTOR_BYTES > PATH_BYTES)
        return false;
    memcpy(end, names, size);
    memset(end + size, 0, VECTOR_BYTES);
    if (may_need_cleaning(end - 1, size + 1))
        return false;
    *length += size;
    *path = names + size;
    return true;
}

__attribute__((noinline)) static int append_each(char text[PATH_BYTES], size_t *length,
                                                 const char **path)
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

int path_append(char text[PATH_BYTES], size_t *length, const char **path)
{
    return append_plain(text, length, path) ? PATH_END : append_each(text, length, path);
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
