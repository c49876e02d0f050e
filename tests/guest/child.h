/*
 * For cases that need other processes. The program starts itself as `PROGRAM --role NAME`, and the
 * child then plays that part instead of running the cases:
 *
 *     ROLE(crash)
 *     {
 *         __builtin_trap();
 *     }
 *
 *     int main(int argc, char **argv)
 *     {
 *         return run_role_or_tests(argc, argv);
 *     }
 */
#pragma once

#include <sys/wait.h>

#include <cases.h>

#define ROLE_OPTION "--role"

struct role {
    const char *name;
    int (*play)(void);
    struct role *next;
};

/* Weak, so that all the files of a program share one list. */
__attribute__((weak)) struct role *roles;

/* What the function returns is the child's exit status. */
#define ROLE(name)                                                      \
    static int role_##name(void);                                       \
    __attribute__((constructor)) static void register_role_##name(void) \
    {                                                                   \
        static struct role role = {#name, role_##name, NULL};           \
        role.next = roles;                                              \
        roles = &role;                                                  \
    }                                                                   \
    static int role_##name(void)

/* A role that does not exist is reported as a case that does not exist. */
static inline int run_role_or_tests(int argc, char **argv)
{
    for (const struct role *role = roles; argc == 3 && role; role = role->next)
        if (strcmp(argv[1], ROLE_OPTION) == 0 && strcmp(argv[2], role->name) == 0)
            return role->play();
    return run_tests(argc, argv);
}

/* Waits for a child. Gives its exit status, or 128 plus the signal that ended it. */
static inline int status_of(pid_t pid)
{
    int status = 0;

    CHECK_EQ(waitpid(pid, &status, 0), pid);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/* Waits for a child. Gives the signal that ended it, or else its exit status, negated. */
static inline int end_of(pid_t pid)
{
    int status = 0;

    while (waitpid(pid, &status, 0) < 0 && CHECK_EQ(errno, EINTR))
        continue;
    return WIFSIGNALED(status) ? WTERMSIG(status) : -WEXITSTATUS(status);
}
