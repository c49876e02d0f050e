/* musl's matcher works on newlib's regex_t, and text/regex.c stands in front of it. */
#pragma once

#include <limits.h>
#include <regex.h>
#include <stdlib.h>

#define regcomp __musl_regcomp
#define regexec __musl_regexec
#define __opaque re_g
#define REG_OK 0
#define RE_DUP_MAX 255
#define CHARCLASS_NAME_MAX 14

/* A byte that begins no character would stop the search. It becomes a code that no text has. */
static inline int next_character(wchar_t *wide, const char *text, size_t most)
{
    unsigned char byte = (unsigned char)*text;

    if (byte < 0x80) {
        *wide = byte;
        return byte != 0;
    }
    int length = mbtowc(wide, text, most);
    if (length > 0)
        return length;
    *wide = 0xDF00 | byte;
    return 1;
}
#define mbtowc next_character
