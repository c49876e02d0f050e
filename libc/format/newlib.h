/* The parts of newlib's stdio that its headers keep to themselves. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#define ALIAS(name, target) __typeof__(target)(name) __attribute__((alias(#target)))

/* Appends to the string of sprintf, snprintf or asprintf, cutting it short or growing it. */
int __ssputs_r(struct _reent *reent, FILE *string, const char *bytes, size_t length);

/* Reads more into the buffer, whose unread part is the `_r` bytes at `_p`. Gives 0 or EOF. */
int __srefill_r(struct _reent *reent, FILE *file);

/* A stream's first use makes it wide or narrow. This tells whether it may be used as asked. */
static inline bool orient(FILE *file, bool is_wide)
{
    if (!(file->_flags & __SORD)) {
        file->_flags |= __SORD;
        file->_flags2 = is_wide ? file->_flags2 | __SWID : file->_flags2 & ~__SWID;
    }
    return !!(file->_flags2 & __SWID) == is_wide;
}
