#include <sys/resource.h>

#include "support.h"

static char output[200];
static pid_t last_child;

/* What a child prints that runs the statements. */
#define OUTPUT_OF(...)                                               \
    ({                                                               \
        int ends_[2];                                                \
        CHECK_EQ(pipe2(ends_, O_CLOEXEC), 0);                        \
        last_child = CHILD(dup2(ends_[1], 1); __VA_ARGS__; abort()); \
        collect(ends_);                                              \
    })

static const char *collect(const int ends[2])
{
    size_t size = 0;

    close(ends[1]);
    for (ssize_t got; (got = read(ends[0], output + size, sizeof(output) - 1 - size)) > 0;)
        size += (size_t)got;
    output[size] = '\0';
    close(ends[0]);
    CHECK_EQ(status_of(last_child), 0);
    return output;
}

static void write_file(const char *path, const char *text)
{
    int fd = creat(path, 0700);

    CHECK_EQ(write(fd, text, strlen(text)), strlen(text));
    close(fd);
}

TEST(exec_keeps_the_pid_the_limits_and_unmarked_descriptors)
{
    char expected[100];

    OUTPUT_OF({
        dup2(1, 21);
        dup3(1, 22, O_CLOEXEC);
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){50, 60});
        execle("/bin/forks", "x", REPORT_ROLE, "a b", "", NULL, (char *[]){"X=1", NULL});
    });
    snprintf(expected, sizeof(expected), "pid %d, parent %d, limit 50, X=1, open 21 [a b] []",
             last_child, getpid());
    CHECK_STR(output, expected);
}

TEST(exec_searches_and_runs_scripts)
{
    write_file("/tmp/script", "#! /bin/forks  " REPORT_ROLE " \r\nignored\n");
    write_file("/tmp/plain", "echo from the shell\n");
    CHECK_STR(OUTPUT_OF(execlp("echo", "echo", "found", NULL)), "found\n");
    CHECK(strstr(OUTPUT_OF(execl("/tmp/script", "s", "one", NULL)), " [/tmp/script] [one]"));
    CHECK_STR(OUTPUT_OF(setenv("PATH", "/none:/tmp:/bin", 1); execlp("plain", "plain", NULL)),
              "from the shell\n");
    CHECK_FAILS(execl("/tmp/plain", "plain", NULL), ENOEXEC);
    write_file("/tmp/script", "#!/tmp/script\n");
    CHECK_FAILS(execl("/tmp/script", "script", NULL), ELOOP);
    unlink("/tmp/script");
    unlink("/tmp/plain");
}

TEST(fexecve_runs_an_open_file_that_has_no_name_left)
{
    char *const argv[] = {"echo", "by descriptor", NULL};
    int ends[2];

    CHECK_STR(OUTPUT_OF(fexecve(open("/bin/echo", O_RDONLY), argv, environ)), "by descriptor\n");
    IN_CHILD(execlp("cp", "cp", "/bin/echo", "/tmp/nameless", NULL), abort());
    int fd = open("/tmp/nameless", O_RDONLY | O_CLOEXEC);
    int writable = open("/tmp/nameless", O_WRONLY | O_CLOEXEC);
    int folder = open("/tmp", O_RDONLY | O_CLOEXEC);
    REQUIRE(unlink("/tmp/nameless") == 0 && pipe(ends) == 0);
    CHECK_STR(OUTPUT_OF(fexecve(fd, argv, environ)), "by descriptor\n");
    CHECK_FAILS(fexecve(writable, argv, environ), EBADF);
    CHECK_FAILS(fexecve(folder, argv, environ), EACCES);
    CHECK_FAILS(fexecve(ends[0], argv, environ), EACCES);
    CHECK_EQ(ftruncate(writable, 2), 0);
    CHECK_FAILS(fexecve(fd, argv, environ), ENOEXEC);
    CHECK_EQ(close(fd) | close(writable) | close(folder) | close(ends[0]) | close(ends[1]), 0);
    CHECK_FAILS(fexecve(fd, argv, environ), EBADF);
}

TEST(a_failed_exec_changes_nothing)
{
    int fd = open("/etc/system.conf", O_RDONLY | O_CLOEXEC);

    CHECK_FAILS(execl("/bin/none", "none", NULL), ENOENT);
    CHECK_FAILS(execlp("none", "none", NULL), ENOENT);
    CHECK_FAILS(execl("", "", NULL), ENOENT);
    CHECK_FAILS(execl("/bin", "bin", NULL), EACCES);
    CHECK_EQ(close(fd), 0);
}

TEST(a_kill_after_exec_reaches_the_new_program_and_leaves_no_old_one)
{
    struct system_info before = {0}, after = {0};
    int ends[2];

    REQUIRE(pipe2(ends, O_CLOEXEC) == 0);
    usys_system_info(&before);
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): it is what is tested */
    pid_t child = vfork();
    if (child == 0) {
        execlp("sleep", "sleep", "100", NULL);
        _exit(1);
    }
    close(ends[1]);
    CHECK_EQ(read(ends[0], output, 1), 0);
    CHECK_FAILS(setpgid(child, child), EACCES);
    CHECK_EQ(kill(child, SIGKILL), 0);
    CHECK_EQ(status_of(child), SIGKILL);
    usys_system_info(&after);
    CHECK_EQ(after.processes, before.processes);
    close(ends[0]);
}
