/* Reads a line from the console, with editing and history. */
#pragma once

#define EDITOR_LINE_BYTES 4096

enum editor_result {
    EDITOR_LINE,
    EDITOR_INTERRUPTED, /* Ctrl-C */
    EDITOR_END,         /* Ctrl-D on an empty line, or no more input */
};

/* `line` gets the text, without a newline. The terminal is in its usual mode again afterwards. */
enum editor_result editor_read(const char *prompt, char line[EDITOR_LINE_BYTES]);
