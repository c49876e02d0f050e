/*
 * The shell's grammar. It is pure, and also compiles for the host.
 *
 *     line     = [command {joiner command} [";" | "&"]]
 *     joiner   = ";" | "&" | "&&" | "||" | "|"
 *     command  = (word | redirect) {word | redirect}
 *     redirect = [0-2] ("<" | ">" | ">>" | "<&" | ">&") word
 *
 * Words are left as they were typed, because `$?` must be expanded only when its command runs.
 * Syntax of sh(1) that is not here is refused by name, never taken for a plain word.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Part of the source, which must outlive it. */
struct span {
    const char *start;
    const char *end;
};

enum redirect_kind {
    REDIRECT_READ,
    REDIRECT_WRITE,
    REDIRECT_APPEND,
    REDIRECT_COPY, /* the target is a descriptor's number */
};

struct redirect {
    int fd;
    enum redirect_kind kind;
    struct span target;
};

/* What follows a command. The last of a line has one of the first two. */
enum joiner {
    JOIN_SEQUENCE,
    JOIN_BACKGROUND,
    JOIN_AND,
    JOIN_OR,
    JOIN_PIPE,
};

struct command {
    struct span source;
    struct span *words;
    size_t word_count;
    struct redirect *redirects;
    size_t redirect_count;
    enum joiner joiner;
};

struct line {
    struct command *commands;
    size_t count;
    const char *error; /* unless the result is PARSE_OK */
};

enum parse_result {
    PARSE_OK,
    PARSE_INCOMPLETE, /* more input could mend it */
    PARSE_ERROR,
};

/* Parses one line and moves `*cursor` past it, or to the error. Call line_free in either case. */
enum parse_result parse_line(const char **cursor, struct line *line);
void line_free(struct line *line);

/* The length of the variable's name that `text` starts with, or 0. */
size_t name_length(const char *text);

/* Likewise for what may follow `$`: a name, or one of ?, !, $, # and the digits. */
size_t parameter_length(const char *text);

/*
 * Readies a script for parsing, in place: drops a byte-order mark and turns CRLF into LF. `text`
 * has a NUL after its `size` bytes. Gives NULL, or why this is no script.
 */
const char *script_normalize(char *text, size_t size);
