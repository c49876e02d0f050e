/* Stands in for musl's stdio_impl.h, so that its engines work on the stream of stream.h. */
#pragma once
#define _STDIO_IMPL_H

#include <ctype.h>
#include <limits.h>
#include <wctype.h>

#include "stream.h"

/* musl passes these a plain char or a wide one, which newlib's table does not cover. */
#undef isdigit
#undef isspace
#define isdigit(c) ((unsigned)(c) - '0' < 10)
#define isspace(c) __is_space(c)

static inline int __is_space(int c)
{
    return c == ' ' || (unsigned)c - '\t' < 5;
}

#undef FILE
#define FILE struct engine_stream
#undef ferror
#define ferror(stream) ((stream)->flags & F_ERR)

/* The caller has done these to the real stream. */
#define FLOCK(stream)
#define FUNLOCK(stream)
#define __toread(stream) 0
#define __towrite(stream) 0
#define fwide(stream, mode)

/* Most of the pieces of a field, such as its sign and its padding, are usually empty. */
#define __fwritex(bytes, length, stream) ((length) ? __fwritex(bytes, length, stream) : (void)0)

#define vfprintf __engine_print
#define vfwprintf __engine_print_wide
#define vfscanf __engine_scan
#define vfwscanf __engine_scan_wide
#define fprintf __engine_print_field
#define fscanf __engine_scan_field
#define fputwc __engine_put_wide

#undef getwc
#define getwc __engine_get_wide
#define ungetwc(character, stream) ((wint_t)(character) == WEOF ? 0 : (stream)->rpos--)

/*
 * If `text` begins with the "N$" that names an argument, this steps over it and gives N. Otherwise
 * it gives 0. Our patch has the engines use it, since they read only one digit there.
 */
#define take_position(text)                                  \
    ({                                                       \
        __auto_type end_ = (text);                           \
        int number_ = 0;                                     \
        while (isdigit(*end_) && number_ <= NL_ARGMAX)       \
            number_ = number_ * 10 + *end_++ - '0';          \
        if (*end_ == '$' && number_ && number_ <= NL_ARGMAX) \
            (text) = end_ + 1;                               \
        else                                                 \
            number_ = 0;                                     \
        number_;                                             \
    })
