/* Pipes, inheritance and signals. The children that the cases need are roles of this program. */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

#include "support.h"

pid_t start_role(const char *role, const posix_spawn_file_actions_t *actions)
{
    char *argv[] = {"posix", ROLE_OPTION, (char *)role, NULL};
    pid_t pid = 0;

    CHECK_EQ(posix_spawnp(&pid, argv[0], actions, NULL, argv, environ), 0);
    return pid;
}

pid_t start_role_with(const char *role, int ours, int theirs)
{
    posix_spawn_file_actions_t actions;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ours, theirs);
    pid_t pid = start_role(role, &actions);
    posix_spawn_file_actions_destroy(&actions);
    return pid;
}

const char *drain(int fd)
{
    static char text[1024];
    size_t length = 0;
    ssize_t count;

    while ((count = read(fd, text + length, sizeof(text) - 1 - length)) > 0)
        length += count;
    CHECK_EQ(count, 0);
    text[length] = '\0';
    close(fd);
    return text;
}

ROLE(list)
{
    for (int fd = 0; fd < OPEN_MAX; fd++)
        if (fcntl(fd, F_GETFD) >= 0)
            printf("%d ", fd);
    return 0;
}

/* Records that do not divide a pipe's capacity, each filled with this process's own byte. */
ROLE(records)
{
    char record[PIPE_BUF - 1];

    memset(record, getpid(), sizeof(record));
    for (int i = 0; i < RECORD_COUNT; i++)
        write(STDOUT_FILENO, record, sizeof(record));
    return 0;
}

static void say_caught(int number)
{
    if (number == SIGTERM)
        write(STDOUT_FILENO, "caught", 6);
    _exit(0);
}

static void catch_and_ignore(void)
{
    signal(SIGTERM, say_caught);
    signal(SIGHUP, SIG_IGN);
}

ROLE(read_twins)
{
    char bytes[2] = {0};

    return read(5, bytes, 1) != 1 || read(6, bytes + 1, 1) != 1 || bytes[0] == bytes[1];
}

ROLE(flood)
{
    for (;;)
        write(STDOUT_FILENO, "..", 2);
    return 0;
}

ROLE(crash)
{
    __builtin_trap();
}

ROLE(abort)
{
    signal(SIGABRT, SIG_IGN);
    abort();
}

ROLE(raise)
{
    return kill(getpid(), SIGINT);
}

ROLE(exit_like_a_signal)
{
    _exit(256 + 128 + SIGINT);
}

ROLE(leave_by_thread)
{
    catch_and_ignore();
    pthread_exit(NULL);
}

ROLE(hang)
{
    sleep(1000);
    return 0;
}

ROLE(catch)
{
    catch_and_ignore();
    write(STDOUT_FILENO, "!", 1);
    sleep(1000);
    return 0;
}

int main(int argc, char **argv)
{
    return run_role_or_tests(argc, argv);
}
