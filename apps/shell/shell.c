#include "shell.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "memory.h"
#include "parse.h"

struct shell shell;

int complain(int status, const char *format, ...)
{
    char text[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "sh: %s\n", text);
    return status;
}

static const char *decimal(long number)
{
    static char text[24];

    snprintf(text, sizeof(text), "%ld", number);
    return text;
}

const char *parameter_value(const char *name)
{
    switch (name[0]) {
    case '?':
        return decimal(shell.status);
    case '!':
        return shell.last_background ? decimal(shell.last_background) : NULL;
    case '$':
        return decimal(getpid());
    case '#':
        return decimal(shell.argument_count - 1);
    case '0' ... '9':
        return name[0] - '0' < shell.argument_count ? shell.arguments[name[0] - '0'] : NULL;
    default:
        return strcmp(name, "PATH") == 0 && !getenv(name) ? DEFAULT_PATH : getenv(name);
    }
}

int assign(const char *assignment)
{
    size_t length = name_length(assignment);
    char *name = copy_of(assignment, length);
    int result = setenv(name, assignment + length + 1, 1);

    free(name);
    return result < 0 ? complain(1, "%s: %s", assignment, strerror(errno)) : 0;
}
