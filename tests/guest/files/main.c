#include <pthread.h>

#include <chcore/process.h>

#include "support.h"

int make_file(const char *path, const char *text)
{
    int fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);

    CHECK_EQ(write(fd, text, strlen(text)), strlen(text));
    return fd;
}

const char *text_of(const char *path)
{
    static char text[256];
    int fd = open(path, O_RDONLY);
    ssize_t size = read(fd, text, sizeof(text) - 1);

    text[size < 0 ? 0 : size] = '\0';
    close(fd);
    return text;
}

int start_role(const char *role, int output)
{
    struct spawn_options options = {
        .program = "files",
        .argv = (char *[]){"files", "--role", (char *)role, NULL},
        .fds = &(struct spawn_fd){STDOUT_FILENO, output},
        .fd_count = 1,
    };
    long pid = process_spawn(&options, NULL);

    CHECK(pid > 0);
    return (int)pid;
}

int status_of(int pid)
{
    struct process_end end = {.status = -1};

    CHECK(process_wait(pid, DEADLINE_NEVER, &end) > 0);
    return end.status;
}

int set_lock(int fd, int command, int type, off_t start, off_t length)
{
    return fcntl(fd, command, &(struct flock){.l_type = type, .l_start = start, .l_len = length});
}

static int read_two_by_stream(const char *ending)
{
    FILE *stream = fdopen(STDOUT_FILENO, "r");

    if (!stream || fread((char[3]){0}, 1, 3, stream) != 3 || ungetc('?', stream) == EOF)
        return -1;
    if (strcmp(ending, "exit") == 0)
        return 0;
    if (strcmp(ending, "thread") == 0)
        pthread_exit(NULL);
    _exit((strcmp(ending, "close") == 0 ? fclose : fflush)(stream) == 0 ? 0 : errno);
}

/* The status is 0 or errno. */
static int play(const char *role)
{
    int result = 0;

    if (strcmp(role, "write") == 0)
        result = (int)write(STDOUT_FILENO, "child ", 6);
    else if (strcmp(role, "read-3") == 0)
        result = (int)read(STDOUT_FILENO, (char[3]){0}, 3);
    else if (strcmp(role, "set-append") == 0)
        result = fcntl(STDOUT_FILENO, F_SETFL, O_APPEND);
    else if (strncmp(role, "stream-", 7) == 0)
        result = read_two_by_stream(role + 7);
    else if (strcmp(role, "create") == 0)
        result = creat("by-child", 0644);
    else if (strcmp(role, "try-byte-0") == 0)
        result = set_lock(STDOUT_FILENO, F_SETLK, F_WRLCK, 0, 1);
    else if (strcmp(role, "hold-10-then-wait-for-0") == 0)
        result = set_lock(STDOUT_FILENO, F_SETLK, F_WRLCK, 10, 5) |
                 set_lock(STDOUT_FILENO, F_SETLKW, F_WRLCK, 0, 1);
    return result < 0 ? errno : 0;
}

int main(int argc, char **argv)
{
    return argc == 3 && strcmp(argv[1], "--role") == 0 ? play(argv[2]) : run_tests(argc, argv);
}
