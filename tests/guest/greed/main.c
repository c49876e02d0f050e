/*
 * greed take WHAT COUNT NAME: starts COUNT programs that take WHAT (see appetites.c), and returns
 *     once each has been refused or ended. They keep trying while a process called NAME lives.
 * greed use: does a little of everything, as a bystander would, and fails if anything is refused.
 * greed wait: returns when every greedy program has gone.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <chcore/clock.h>
#include <chcore/lock.h>
#include <chcore/process.h>

#include "appetites.h"

#define RETRY_NS (100 * NS_PER_MS)
#define SATED_FD 9

static int be_hog(appetite *take, const char *keeper)
{
    fcntl(SATED_FD, F_SETFD, FD_CLOEXEC);
    while (process_find(keeper, NULL) != -ESRCH) {
        while (take())
            continue;
        close(SATED_FD);
        usys_sleep(deadline_after(RETRY_NS));
    }
    return (int)process_kill(NULL, SIGKILL, KILL_DESCENDANTS, NULL);
}

static int start_hogs(char *what, int count, char *keeper)
{
    struct spawn_options options = {
        .program = "sleep", .argv = (char *[]){"sleep", "999", NULL}, .name = keeper};
    int ends[2];

    if (process_spawn(&options, NULL) < 0 || pipe(ends))
        return 1;
    options = (struct spawn_options){
        .program = "greed",
        .argv = (char *[]){"greed", "hog", what, keeper, NULL},
        .name = "hog",
        .fds = (struct spawn_fd[]){{SATED_FD, ends[1]}, {ends[0], -1}, {ends[1], -1}},
        .fd_count = 3,
    };
    for (int i = 0; i < count; i++)
        if (process_spawn(&options, NULL) < 0 && i == 0)
            return 1;
    close(ends[1]);
    return (int)read(ends[0], ends, 1);
}

static int use(void)
{
    static const char *const needs[] = {"mappings", "threads", "connections", "handles", "locks",
                                        "pipes",    "sockets", "visits",      "records"};
    int status = 0;

    for (size_t i = 0; i < sizeof(needs) / sizeof(*needs); i++) {
        if (i ? appetite_named(needs[i])() : malloc(100000) != NULL)
            continue;
        printf("refused %s\n", needs[i]);
        status = 1;
    }
    return status;
}

int main(int argc, char **argv)
{
    if (argc == 2 && !strcmp(argv[1], "use"))
        return use();
    if (argc == 2 && !strcmp(argv[1], "wait")) {
        while (process_find("hog", NULL) != -ESRCH)
            usys_sleep(deadline_after(RETRY_NS / 4));
        return 0;
    }
    if (argc < 4 || !appetite_named(argv[2]))
        return 2;
    if (argc == 5 && !strcmp(argv[1], "take"))
        return start_hogs(argv[2], atoi(argv[3]), argv[4]);
    return be_hog(appetite_named(argv[2]), argv[3]);
}
