#include "utility.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void usage(void)
{
    fprintf(stderr, "usage: %s\n", utility_usage);
    exit(STATUS_USAGE);
}

void offer_help(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--help") == 0) {
        printf("usage: %s\n", utility_usage);
        exit(finish(0));
    }
}

bool wants_json(int argc, char **argv)
{
    offer_help(argc, argv);
    if (argc > 2 || (argc == 2 && strcmp(argv[1], "--json") != 0))
        usage();
    return argc == 2;
}

int fail(const char *format, ...)
{
    char text[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "%.*s: %s\n", (int)strcspn(utility_usage, " "), utility_usage, text);
    return 1;
}

int fail_on(const char *path)
{
    return fail("%s: %s", path, strerror(errno));
}

int finish(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return fail("cannot write: %s", strerror(errno));
    return status;
}

long parse_number(const char *text, long most)
{
    char *end;
    long value = strtol(text, &end, 10);

    return text[0] < '0' || text[0] > '9' || *end || value > most ? -1 : value;
}

const char *last_name(char *path)
{
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
        path[--length] = '\0';

    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
