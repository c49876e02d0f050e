#include "builtins.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "jobs.h"
#include "parse.h"
#include "shell.h"

/* -1 unless `text` is a decimal number that fits an int. */
static int parse_number(const char *text)
{
    char *end;
    long value = strtol(text, &end, 10);

    return text[0] < '0' || text[0] > '9' || *end || value > INT_MAX ? -1 : (int)value;
}

static int run_cd(int argc, char **argv)
{
    const char *directory = argc > 1 ? argv[1] : "/";

    if (argc > 2)
        return complain(STATUS_USAGE, "usage: cd [DIRECTORY]");
    return chdir(directory) < 0 ? complain(1, "cd: %s: %s", directory, strerror(errno)) : 0;
}

static int run_pwd(int argc, char **argv)
{
    char directory[PATH_MAX];

    (void)argv;
    if (argc > 1)
        return complain(STATUS_USAGE, "usage: pwd");
    if (!getcwd(directory, sizeof(directory)) || dprintf(STDOUT_FILENO, "%s\n", directory) < 0)
        return complain(1, "pwd: %s", strerror(errno));
    return 0;
}

static int run_exit(int argc, char **argv)
{
    int status = argc > 1 ? parse_number(argv[1]) : shell.status;

    if (argc <= 2 && status >= 0)
        exit(status);
    complain(0, "usage: exit [STATUS]");
    if (!shell.interactive)
        exit(STATUS_USAGE);
    return STATUS_USAGE;
}

static int run_wait(int argc, char **argv)
{
    int status = argc == 1 ? jobs_wait_all() : 0;

    for (int i = 1; i < argc && !shell.interrupted; i++) {
        int pid = parse_number(argv[i]);
        if (pid < 0)
            return complain(STATUS_USAGE, "usage: wait [PID...]");
        status = job_wait((uint32_t)pid);
    }
    return status;
}

static int run_export(int argc, char **argv)
{
    int status = 0;

    for (size_t i = 0; argc == 1 && environ[i]; i++)
        dprintf(STDOUT_FILENO, "%s\n", environ[i]);
    for (int i = 1; i < argc && status == 0; i++) {
        size_t length = name_length(argv[i]);
        if (length == 0 || (argv[i][length] != '=' && argv[i][length] != '\0'))
            status = complain(STATUS_USAGE, "export: %s: not a variable's name", argv[i]);
        else if (argv[i][length] == '=')
            status = assign(argv[i]);
    }
    return status;
}

static int run_unset(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (unsetenv(argv[i]) < 0)
            return complain(STATUS_USAGE, "unset: %s: not a variable's name", argv[i]);
    return 0;
}

builtin *builtin_named(const char *name)
{
    static const struct {
        const char *name;
        builtin *run;
    } builtins[] = {
        {"cd", run_cd},   {"exit", run_exit},   {"export", run_export},
        {"pwd", run_pwd}, {"unset", run_unset}, {"wait", run_wait},
    };

    for (size_t i = 0; i < sizeof(builtins) / sizeof(builtins[0]); i++)
        if (strcmp(builtins[i].name, name) == 0)
            return builtins[i].run;
    return NULL;
}
