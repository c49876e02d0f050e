/* The state of the shell, and running what has been parsed. */
#pragma once

#include "parse.h"

#define STATUS_USAGE 2
#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define STATUS_INTERRUPTED 130

struct shell {
    int status;           /* $? */
    long last_background; /* $!, or 0 */
    char **arguments;     /* $0, $1... */
    int argument_count;
    bool interactive;
    bool interrupted; /* by Ctrl-C: the rest of the line, or of the profile, is dropped */
};

extern struct shell shell;

/* Runs a line, and leaves the status in `shell`. */
void run_line(const struct line *line);

/* Prints "sh: ...", and gives `status`. */
int complain(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

typedef int builtin(int argc, char **argv);
builtin *builtin_named(const char *name);

/* Every variable is in the environment. This takes "NAME=value", and gives a status. */
int assign(const char *assignment);
