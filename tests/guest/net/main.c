/* Sockets, through the real servers. */
#include <limits.h>
#include <signal.h>
#include <stdlib.h>

#include <chcore/process.h>

#include "children.h"
#include "helpers.h"

static const struct {
    const char *name;
    int (*run)(long number);
} roles[] = {
    {"block-everywhere", child_block_everywhere},
    {"send-and-exit", child_send_and_exit},
    {"try-handle", child_try_handle},
    {"hoard", child_hoard},
};

long child_start(const char *role, long number)
{
    char text[24];
    char *argv[] = {"net", "--child", (char *)role, text, NULL};

    /* A child is to have only the sockets that it opens. */
    for (int fd = STDERR_FILENO + 1; fd < OPEN_MAX; fd++)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    snprintf(text, sizeof(text), "%ld", number);
    long pid = process_spawn(&(struct spawn_options){.program = "net", .argv = argv}, NULL);
    CHECK(pid > 0);
    return pid;
}

int child_wait(long pid)
{
    struct process_end end = {.status = -1};

    CHECK_EQ(process_wait(pid, deadline_after(PATIENCE_MS * NS_PER_MS), &end), pid);
    return end.status;
}

void child_kill(long pid)
{
    CHECK_EQ(process_kill_pid(pid, SIGKILL, 0, NULL), 0);
    CHECK_EQ(child_wait(pid), 128 + SIGKILL);
}

int main(int argc, char **argv)
{
    if (argc != 4 || strcmp(argv[1], "--child") != 0)
        return run_tests(argc, argv);
    for (size_t i = 0; i < sizeof(roles) / sizeof(*roles); i++) {
        if (!strcmp(argv[2], roles[i].name))
            return roles[i].run(strtol(argv[3], NULL, 10));
    }
    return 2;
}
