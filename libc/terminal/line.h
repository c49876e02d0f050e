/* The line discipline: turns typed bytes into what read() gives. It does no I/O itself. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include <sys/termios.h>

#define LINE_BYTES 1024

struct line {
    struct termios modes;
    size_t length;
    bool complete; /* a newline or VEOF has ended it; if it is also empty, that is end of file */
    char bytes[LINE_BYTES];
};

typedef void line_echo(const char *bytes, size_t size);

/* Takes one typed byte. Call it only while the line is not readable. */
void line_type(struct line *line, char byte, line_echo *echo);

bool line_is_readable(const struct line *line);

/* Moves up to `size` bytes of a readable line to `bytes`, and gives how many. */
size_t line_take(struct line *line, void *bytes, size_t size);

void line_discard(struct line *line);
