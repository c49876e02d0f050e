/* The state of the shell: its parameters and variables. And how every part of it complains. */
#pragma once

#include <stdbool.h>

#define DEFAULT_PATH "/bin" /* what $PATH is until it is set */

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
    bool starting_background;
    bool interrupted; /* by Ctrl-C: the rest of the line, or of the profile, is dropped */
};

extern struct shell shell;

/* Prints "sh: ...", and gives `status`. */
int complain(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* What `$name` stands for, or NULL. It lasts until the next call. */
const char *parameter_value(const char *name);

/* Every variable is in the environment. This takes "NAME=value", and gives a status. */
int assign(const char *assignment);
