/*
 * The matcher is musl's, which knows the escapes that scripts for Linux use, such as \w and \|.
 * This file adds what <regex.h> has from BSD.
 */
#include <ctype.h>
#include <regex.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

int __musl_regcomp(regex_t *restrict compiled, const char *restrict pattern, int flags);
int __musl_regexec(const regex_t *restrict compiled, const char *restrict text, size_t count,
                   regmatch_t *restrict matches, int flags);

#define WORD_EDGE_BYTES 7 /* of [[:<:]] and of [[:>:]] */

/* How long the bracket expression at `start` is. One that does not end takes all that is left. */
static size_t bracket_length(const char *start)
{
    const char *at = start + 1 + (start[1] == '^');

    for (at += *at == ']'; *at && *at != ']'; at++) {
        if (*at == '[' && at[1] && strchr(":.=", at[1])) {
            const char *end = strstr(at + 2, (const char[]){at[1], ']', '\0'});
            at = end ? end + 1 : at;
        }
    }
    return (size_t)(at - start) + (*at == ']');
}

/* `out` has room for twice the pattern. */
static void translate(char *out, const char *in, int flags)
{
    bool is_plain = flags & REG_NOSPEC;

    while (*in) {
        size_t length = 1;

        if (is_plain) {
            if (strchr("\\.[*^$", *in))
                *out++ = '\\';
        } else if (!strncmp(in, "[[:<:]]", WORD_EDGE_BYTES) ||
                   !strncmp(in, "[[:>:]]", WORD_EDGE_BYTES)) {
            *out++ = '\\';
            *out++ = in[3];
            in += WORD_EDGE_BYTES;
            continue;
        } else if (*in == '[') {
            length = bracket_length(in);
        } else if (*in == '\\' && in[1]) {
            length = 2;
        } else if (*in == '{' && (flags & REG_EXTENDED) && !isdigit((unsigned char)in[1])) {
            *out++ = '\\';
        }
        memcpy(out, in, length);
        out += length;
        in += length;
    }
    *out = '\0';
}

/* The matcher stops at a zero byte, so it is shown a control character that the pattern lacks. */
static char stand_in_for_zero(const char *pattern)
{
    char control = '\1';

    while (control < '\b' && strchr(pattern, control))
        control++;
    return control;
}

/* A string of these bytes, for the caller to free. */
static char *copy_range(const char *bytes, size_t size, char for_zero)
{
    char *copy = malloc(size + 1);

    if (!copy)
        return NULL;
    for (size_t i = 0; i < size; i++)
        copy[i] = (char)(bytes[i] ? bytes[i] : for_zero);
    copy[size] = '\0';
    return copy;
}

int regcomp(regex_t *restrict compiled, const char *restrict pattern, int flags)
{
    if (((flags & REG_NOSPEC) && (flags & REG_EXTENDED)) ||
        ((flags & REG_PEND) && compiled->re_endp < pattern))
        return REG_INVARG;

    size_t size = flags & REG_PEND ? (size_t)(compiled->re_endp - pattern) : strlen(pattern);
    char *whole = copy_range(pattern, size, ' ');
    char *translated = malloc(2 * size + 1);
    int result = REG_ESPACE;

    if (whole && translated) {
        char for_zero = stand_in_for_zero(whole);
        for (size_t i = 0; i < size; i++)
            whole[i] = (char)(pattern[i] ? pattern[i] : for_zero);
        translate(translated, whole, flags);
        result = __musl_regcomp(compiled, translated, flags);
        compiled->re_magic = (unsigned char)for_zero | (flags & REG_NOSUB) << 8;
    }
    free(whole);
    free(translated);
    return result;
}

int regexec(const regex_t *restrict compiled, const char *restrict text, size_t count,
            regmatch_t matches[restrict], int flags)
{
    if (!(flags & REG_STARTEND))
        return __musl_regexec(compiled, text, count, matches, flags);

    regmatch_t range = matches[0];
    if (range.rm_so < 0 || range.rm_eo < range.rm_so)
        return REG_INVARG;
    char *copy = copy_range(text + range.rm_so, (size_t)(range.rm_eo - range.rm_so),
                            (char)compiled->re_magic);
    if (!copy)
        return REG_ESPACE;
    int result = __musl_regexec(compiled, copy, count, matches, flags);
    free(copy);

    bool is_filled = result == 0 && !(compiled->re_magic >> 8 & REG_NOSUB);
    for (size_t i = 0; is_filled && i < count; i++) {
        if (matches[i].rm_so >= 0) {
            matches[i].rm_so += range.rm_so;
            matches[i].rm_eo += range.rm_so;
        }
    }
    return result;
}
