/* Slices of a buffer, and the line and field syntax that HTTP requests and replies share. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Not terminated, and not owned. */
struct text {
    const char *at;
    size_t length;
};

#define TEXT(literal) ((struct text){"" literal, sizeof(literal) - 1})

static inline struct text text_of(const char *string)
{
    return (struct text){string, strlen(string)};
}

/* All but the first `count` bytes, which must exist. */
static inline struct text text_after(struct text text, size_t count)
{
    return (struct text){text.at + count, text.length - count};
}

static inline bool text_equals(struct text text, struct text other)
{
    return text.length == other.length && memcmp(text.at, other.at, other.length) == 0;
}

static inline bool text_starts(struct text text, struct text start)
{
    return text.length >= start.length && memcmp(text.at, start.at, start.length) == 0;
}

/* Compares ASCII letters in either case. `lower` is in lower case. */
static inline bool text_matches(struct text text, struct text lower)
{
    if (text.length != lower.length)
        return false;
#pragma GCC unroll 20 /* so that each comparison is with a constant */
    for (size_t i = 0; i < lower.length; i++) {
        int case_bit = lower.at[i] >= 'a' && lower.at[i] <= 'z' ? 'a' - 'A' : 0;
        if ((text.at[i] | case_bit) != lower.at[i])
            return false;
    }
    return true;
}

/* Cuts `rest` at its first `separator`. Without one: false, and `before` takes everything. */
static inline bool text_split(struct text *rest, char separator, struct text *before)
{
    const char *found = memchr(rest->at, separator, rest->length);
    *before = (struct text){rest->at, found ? (size_t)(found - rest->at) : rest->length};
    *rest = text_after(*rest, found ? before->length + 1 : before->length);
    return found != NULL;
}

/* Takes a line without its LF or CRLF. False if it has not ended yet. */
static inline bool text_take_line(struct text *rest, struct text *line)
{
    if (text_starts(*rest, TEXT("\r\n"))) {
        *line = (struct text){rest->at, 0};
        *rest = text_after(*rest, 2);
        return true;
    }
    bool ended = text_split(rest, '\n', line);
    if (line->length && line->at[line->length - 1] == '\r')
        line->length--;
    return ended;
}

static inline bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static inline struct text text_trim(struct text text)
{
    while (text.length && is_blank(text.at[0]))
        text = text_after(text, 1);
    while (text.length && is_blank(text.at[text.length - 1]))
        text.length--;
    return text;
}

/* Decimal digits and nothing else. A number too large to hold becomes UINT64_MAX. */
static inline bool text_to_number(struct text text, uint64_t *number)
{
    uint64_t value = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned digit = (unsigned char)text.at[i] - (unsigned)'0';
        if (digit > 9)
            return false;
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, digit, &value))
            value = UINT64_MAX;
    }
    *number = value;
    return text.length > 0;
}

/* For command lines: a number from `least` to `most`. */
static inline bool string_to_number(const char *string, uint64_t least, uint64_t most,
                                    uint64_t *number)
{
    return string && text_to_number(text_of(string), number) && *number >= least && *number <= most;
}
