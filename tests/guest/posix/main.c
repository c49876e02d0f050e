/* Pipes, inheritance and signals. The children that the cases need are roles of this program. */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

#include "support.h"

#define ROLE_OPTION "--role"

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

int status_of(pid_t pid)
{
    int status = 0;

    CHECK_EQ(waitpid(pid, &status, 0), pid);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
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

static void list_descriptors(void)
{
    for (int fd = 0; fd < OPEN_MAX; fd++)
        if (fcntl(fd, F_GETFD) >= 0)
            printf("%d ", fd);
}

/* Records that do not divide a pipe's capacity, each filled with this process's own byte. */
static void write_records(void)
{
    char record[PIPE_BUF - 1];

    memset(record, getpid(), sizeof(record));
    for (int i = 0; i < RECORD_COUNT; i++)
        write(STDOUT_FILENO, record, sizeof(record));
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

static int play(const char *role)
{
    char bytes[2] = {0};

    if (strcmp(role, "list") == 0) {
        list_descriptors();
    } else if (strcmp(role, "records") == 0) {
        write_records();
    } else if (strcmp(role, "read-twins") == 0) {
        return read(5, bytes, 1) != 1 || read(6, bytes + 1, 1) != 1 || bytes[0] == bytes[1];
    } else if (strcmp(role, "flood") == 0) {
        for (;;)
            write(STDOUT_FILENO, bytes, sizeof(bytes));
    } else if (strcmp(role, "crash") == 0) {
        __builtin_trap();
    } else if (strcmp(role, "abort") == 0) {
        signal(SIGABRT, SIG_IGN);
        abort();
    } else if (strcmp(role, "raise") == 0) {
        kill(getpid(), SIGINT);
    } else if (strcmp(role, "exit-like-a-signal") == 0) {
        _exit(256 + 128 + SIGINT);
    } else if (strcmp(role, "leave-by-thread") == 0) {
        catch_and_ignore();
        pthread_exit(NULL);
    } else {
        if (strcmp(role, "catch") == 0) {
            catch_and_ignore();
            write(STDOUT_FILENO, "!", 1);
        }
        sleep(1000);
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], ROLE_OPTION) == 0)
        return play(argv[2]);
    return run_tests(argc, argv);
}
