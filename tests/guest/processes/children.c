#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cases.h>
#include <chcore/service.h>
#include <info.h>

#include "roles.h"

TEST(posix_spawn_passes_arguments_and_environment)
{
    char *argv[] = {"sh", "-c", "exit $A$1", "name", "2", NULL};
    char *envp[] = {"A=4", NULL};
    int status = 0;
    pid_t pid;

    REQUIRE(posix_spawn(&pid, "/bin/sh", NULL, NULL, argv, envp) == 0);
    CHECK_EQ(wait(&status), pid);
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 42);
    CHECK(waitpid(pid, &status, 0) == -1 && errno == ECHILD);
    CHECK_EQ(posix_spawn(&pid, "sh", NULL, NULL, argv, envp), ENOENT);
    CHECK_EQ(posix_spawn(&pid, "/etc/system.conf", NULL, NULL, argv, envp), ENOEXEC);
}

TEST(posix_spawn_applies_file_actions_in_order)
{
    posix_spawn_file_actions_t actions;
    char *argv[] = {"echo", "lost", NULL};
    pid_t pid;

    REQUIRE(posix_spawn_file_actions_init(&actions) == 0);
    posix_spawn_file_actions_addopen(&actions, 7, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, 7, STDERR_FILENO);
    posix_spawn_file_actions_addclose(&actions, STDOUT_FILENO);
    posix_spawn_file_actions_addclose(&actions, 7);
    CHECK_EQ(posix_spawnp(&pid, "echo", &actions, NULL, argv, NULL), 0);
    CHECK_EQ(status_of(pid), 1);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    CHECK_EQ(posix_spawnp(&pid, "echo", &actions, NULL, argv, NULL), 0);
    CHECK_EQ(status_of(pid), 0);
    posix_spawn_file_actions_destroy(&actions);
}

TEST(kill_and_crash_are_signals)
{
    pid_t pid = (pid_t)START("hang");
    int status = 0;

    CHECK_EQ(waitpid(pid, &status, WNOHANG), 0);
    CHECK(kill(pid, 0) == 0 && kill(pid, SIGCHLD) == 0);
    CHECK(kill(pid, 99) == -1 && errno == EINVAL);
    CHECK_EQ(kill(pid, SIGTERM), 0);
    CHECK_EQ(kill(pid, 0), 0); /* it exists until it has been waited for */
    CHECK(waitpid(pid, &status, 0) == pid && WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
    CHECK(kill(pid, 0) == -1 && errno == ESRCH);
    CHECK(kill(1, SIGKILL) == -1 && errno == EPERM);

    pid = (pid_t)START("crash");
    CHECK(waitpid(pid, &status, 0) == pid && WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

TEST(only_the_parent_waits)
{
    CHECK_EQ(process_wait(1, DEADLINE_NEVER, NULL), -ECHILD);
    CHECK_EQ(process_wait(PROCESS_ANY_CHILD, DEADLINE_NEVER, NULL), -ECHILD);
}

TEST(too_many_arguments_are_refused)
{
    static char huge[100000];

    memset(huge, 'x', sizeof(huge) - 1);
    CHECK_EQ(START("ring", huge), -E2BIG);
    CHECK_EQ(process_spawn(&(struct spawn_options){.program = huge}, NULL), -ENAMETOOLONG);
}

TEST(orphans_are_adopted_and_reaped)
{
    uint32_t before = system_now().processes;
    struct process_entry entry;

    CHECK_EQ(status_of(START("abandon")), 0);
    long orphan = process_find("orphan", NULL);
    REQUIRE(orphan > 0 && process_describe((uint32_t)orphan, &entry) == 0);
    CHECK_EQ(entry.parent, 1);
    CHECK_EQ(process_kill("orphan", SIGKILL, 0, NULL), 0);
    for (int i = 0; i < 500 && system_now().processes != before; i++)
        usleep(10000);
    CHECK_EQ(system_now().processes, before);
}

TEST(kill_can_take_descendants)
{
    long parent = START("abandon", "stay");

    for (int i = 0; i < 500 && process_find("orphan", NULL) < 0; i++)
        usleep(10000);
    REQUIRE(process_find("orphan", NULL) > 0);
    dispose(parent);
    CHECK_EQ(process_find("orphan", NULL), -ESRCH);
}

/* What a job of many processes must leave to others. */
#define KEPT_PROCESSES 32

TEST(too_many_processes_are_refused)
{
    struct spawn_options options = {.program = "sleep", .argv = (char *[]){"sleep", "1000", NULL}};
    uint32_t room = MAX_PROCESSES - system_now().processes;
    long pids[MAX_PROCESSES + 1];
    struct refusal why = {""};
    uint32_t count = 0;

    while (count <= room && (pids[count] = process_spawn(&options, &why)) > 0)
        count++;
    CHECK_EQ(count, room - KEPT_PROCESSES);
    CHECK_STR(why.text, "too many processes; the rest of the 255 are kept for others");
    while (count)
        dispose(pids[--count]);
}

TEST(unwaited_children_are_limited)
{
    struct spawn_options options = {.program = "true"};
    struct refusal why;
    int count = 0;

    for (; count < 1000 && process_spawn(&options, &why) > 0; count++)
        while (process_find("true", NULL) > 0)
            usys_yield();
    CHECK_EQ(count, 256);
    CHECK_STR(why.text, "256 children have not been waited for");
    while (wait(NULL) > 0)
        count--;
    CHECK_EQ(count, 0);
}

/* Loading fails at later and later steps. The first sweep only touches the pages that stay. */
TEST(spawn_without_memory_changes_nothing)
{
    const struct spawn_options options = {.program = "true"};

    CHECK_EQ(status_of(process_spawn(&options, NULL)), 0);
    for (int sweep = 0; sweep < 2; sweep++) {
        uint32_t request = 0;
        long pid = -ENOMEM;
        while (pid == -ENOMEM) {
            struct system_info before = system_now();
            usys_memory_refuse(++request);
            pid = process_spawn(&options, NULL);
            usys_memory_refuse(0);
            if (sweep && pid < 0) {
                CHECK_EQ(system_now().available_bytes, before.available_bytes);
                CHECK_EQ(system_now().processes, before.processes);
            }
        }
        CHECK(pid > 0 && request > 10);
        status_of(pid); /* the refusal may have come as it started */
    }
}

static void spawn_cycles(int count)
{
    char *argv[] = {PROGRAM, "as", "ring", NULL};

    for (int i = 0; i < count; i++) {
        struct spawn_options options = {.program = PROGRAM, .argv = argv, .placement = i % 2};
        CHECK_EQ(status_of(process_spawn(&options, NULL)), i % 2 ? 0 : 3);
        dispose(START("hang"));
        options.program = "/etc/system.conf";
        CHECK_EQ(process_spawn(&options, NULL), -ENOEXEC);
    }
}

TEST(memory_and_keys_return)
{
    spawn_cycles(4); /* the first use of a stack or buffer takes pages that stay */
    struct system_info before = system_now();
    spawn_cycles(100);
    struct system_info after = system_now();

    CHECK_EQ(after.free_bytes, before.free_bytes);
    CHECK_EQ(after.available_bytes, before.available_bytes);
    CHECK_EQ(after.free_keys, before.free_keys);
    CHECK_EQ(after.processes, before.processes);
}
