#include <sys/resource.h>

#include "support.h"

void end_child(void)
{
    if (test_state.failed)
        dprintf(STDOUT_FILENO, "in a child: %s\n", test_state.reason);
    _exit(test_state.failed);
}

int status_of(pid_t child)
{
    int status = 0;

    return child > 0 && waitpid(child, &status, 0) == child ? status : -1;
}

void let_go(const int ends[2])
{
    CHECK_EQ(write(ends[1], "", 1), 1);
}

void wait_for(const int ends[2])
{
    CHECK_EQ(read(ends[0], &(char){0}, 1), 1);
}

static void report(char **argv)
{
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);
    printf("pid %d, parent %d, limit %lu, X=%s, open", getpid(), getppid(), limit.rlim_cur,
           getenv("X") ? getenv("X") : "");
    for (int fd = 20; fd < 30; fd++)
        if (fcntl(fd, F_GETFD) == 0)
            printf(" %d", fd);
    while (*argv)
        printf(" [%s]", *argv++);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], ORPHAN_ROLE) == 0)
        return fork() == 0 ? (int)sleep(9) : 0;
    if (argc < 2 || strcmp(argv[1], REPORT_ROLE) != 0)
        return run_tests(argc, argv);
    report(argv + 2);
    return 0;
}
