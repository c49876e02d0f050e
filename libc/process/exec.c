/*
 * The exec family. procmgr starts the new program as this process's successor, with the same pid.
 * The old one then only holds the files until the new one has them, and ends before its main runs.
 */
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/stack.h"
#include "fd/table.h"
#include "files/mount.h"
#include "files/served.h"
#include "process/command.h"
#include "process/script.h"
#include "signal/hold.h"

/* Closing these now, and not by ending, means that the new program finds their ports and locks
 * free. */
static void close_marked(void)
{
    for (int fd = 0; fd < FD_MAX; fd++)
        if (fd_table[fd] && fd_flags(fd) == FD_CLOEXEC)
            close(fd);
}

static long hand_over(const struct spawn_options *options, struct file *file)
{
    struct procmgr_verdict verdict = {0};
    struct bequest bequest;
    long result = bequest_prepare(&bequest, NULL, 0);

    bequest.is_for_exec = true;
    if (signals_freeze) {
        signals_freeze(true);
        signals_hand_back();
    }
    if (result == 0)
        result = file ? spawn_start_open(file, options, &bequest, &verdict)
                      : spawn_start(options->program, options, &bequest, &verdict);
    if (!file)
        result = script_start_if_refused(result, options->program, options, &bequest, &verdict);
    if (result < 0 || verdict.result < 0) {
        if (signals_freeze)
            signals_freeze(false);
        bequest_release(&bequest);
        return result < 0 ? result : verdict.result;
    }
    close_marked();
    bequest_await(&bequest, process_page()->pid);
    served_bequeath_locks();
    _exit(0);
}

/* With an open `file`, the path only names the process. */
static long replace_program(const char *path, struct file *file, char *const argv[],
                            char *const envp[])
{
    static char *const nothing[] = {NULL};
    struct spawn_options options = {.program = path, .argv = argv, .envp = envp ? envp : nothing};

    return WITH_ROOM(hand_over, &options, file, 0);
}

/* Returns only an error. */
static long execute(const char *path, char *const argv[], char *const envp[])
{
    uint32_t was_held = signals_hold();
    long error = replace_program(path, NULL, argv, envp);

    signals_release(was_held);
    return error == -EISDIR ? -EACCES : error;
}

int execve(const char *path, char *const argv[], char *const envp[])
{
    return (int)posix_failure(execute(path, argv, envp));
}

static long check_program(struct file *file)
{
    struct stat status = {0};

    if (!file || (file->flags & O_ACCMODE) == O_WRONLY)
        return -EBADF;
    long result = file->ops->read_at ? file->ops->fstat(file, &status) : -EACCES;
    return result < 0 || S_ISREG(status.st_mode) ? result : -EACCES;
}

/* A script gives ENOEXEC, as there is no path to hand to its interpreter. */
int fexecve(int fd, char *const argv[], char *const envp[])
{
    uint32_t was_held = signals_hold();
    struct file *file = fd_get(fd);
    long error = check_program(file);

    if (error == 0)
        error =
            replace_program(argv && argv[0] && *argv[0] ? argv[0] : "program", file, argv, envp);
    if (file)
        file_put(file);
    signals_release(was_held);
    return (int)posix_failure(error);
}

int execv(const char *path, char *const argv[])
{
    return execve(path, argv, environ);
}

static long execute_or_give_to_shell(const char *path, char *const argv[], char *const envp[])
{
    long error = execute(path, argv, envp);

    if (error != -ENOEXEC)
        return error;

    char **arguments = script_arguments(SHELL, "", path, argv);
    error = arguments ? execute(SHELL, arguments, envp) : -ENOMEM;
    free(arguments);
    return error;
}

int execvpe(const char *file, char *const argv[], char *const envp[])
{
    const char *search = getenv("PATH") ? getenv("PATH") : "/bin";
    char path[PATH_BYTES];
    long reported = -ENOENT;

    if (!*file || strchr(file, '/'))
        return (int)posix_failure(execute_or_give_to_shell(file, argv, envp));
    while (search) {
        long error = search_next(&search, file, path);
        if (error == 0)
            error = execute_or_give_to_shell(path, argv, envp);
        if (error == -EACCES)
            reported = error;
        else if (error != -ENOENT && error != -ENOTDIR)
            return (int)posix_failure(error);
    }
    return (int)posix_failure(reported);
}

int execvp(const char *file, char *const argv[])
{
    return execvpe(file, argv, environ);
}

typedef int vector_call(const char *path, char *const argv[], char *const envp[]);

static int call_with_list(vector_call *call, const char *path, const char *first, va_list rest,
                          bool has_environment)
{
    size_t count = 0;
    va_list counted;

    va_copy(counted, rest);
    for (const char *each = first; each; each = va_arg(counted, const char *))
        count++;
    va_end(counted);

    char *argv[count + 1];
    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(rest, char *);
    return call(path, argv, has_environment ? va_arg(rest, char *const *) : environ);
}

#define WITH_LIST(name, call, has_environment)                                 \
    int name(const char *path, const char *first, ...)                         \
    {                                                                          \
        va_list rest;                                                          \
        va_start(rest, first);                                                 \
        int result = call_with_list(call, path, first, rest, has_environment); \
        va_end(rest);                                                          \
        return result;                                                         \
    }

WITH_LIST(execl, execve, false)
WITH_LIST(execle, execve, true)
WITH_LIST(execlp, execvpe, false)
