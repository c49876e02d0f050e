/* The parts of libc that show only from outside: how a program starts, reads keys and ends. */
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <chcore/fd.h>

static bool constructed, announce_destructor;
static char **arguments;

__attribute__((constructor)) static void construct(void)
{
    constructed = true;
}

__attribute__((destructor)) static void destruct(void)
{
    if (announce_destructor)
        printf("destructor");
}

static int show_start(void)
{
    char text[64] = {0};

    for (char **argument = arguments; *argument; argument++)
        printf("[%s]", *argument);
    for (char **variable = environ; *variable; variable++)
        printf("{%s}", *variable);
    printf(" in %s", getcwd(text, sizeof(text)));
    printf(" reads %s\n", fgets(text, sizeof(text), stdin));
    return !constructed;
}

static int spawn_with_state(void)
{
    char *argv[] = {"probe", "start", "", "two words", NULL};
    char *envp[] = {"A=1", "B=", NULL};
    int fd = open("/fixture/digits", O_RDONLY);
    pid_t pid = 0;
    int status = 0;

    if (lseek(fd, 4, SEEK_SET) < 0 || dup2(fd, 0) < 0 || chdir("/fixture/deep") < 0 ||
        posix_spawn(&pid, "/bin/libc_probe", NULL, NULL, argv, envp) != 0)
        return 1;
    return waitpid(pid, &status, 0) != pid || status != 0;
}

static void announce_exit(void)
{
    printf("atexit ");
}

static void *hold_stdin(void *unused)
{
    flockfile(stdin);
    sleep(1000);
    return unused;
}

/* Nothing here ends in a newline, so only exit's flush shows it. */
static int end_in_order(void)
{
    pthread_t thread = NULL;

    announce_destructor = true;
    printf("main ");
    pthread_create(&thread, NULL, hold_stdin, NULL);
    while (ftrylockfile(stdin) == 0) {
        funlockfile(stdin);
        sched_yield();
    }
    return atexit(announce_exit) + 256 + 42;
}

static void *join_main(void *main_thread)
{
    void *result = NULL;

    pthread_join(main_thread, &result);
    printf("%s after %s ", arguments[1], (char *)result);
    return NULL;
}

static int outlive_main(void)
{
    pthread_t thread = NULL;

    announce_destructor = true;
    atexit(announce_exit);
    pthread_create(&thread, NULL, join_main, pthread_self());
    pthread_exit("main");
}

static int fail_assertion(void)
{
    assert(!arguments);
    return 0;
}

static int free_twice(void)
{
    void (*volatile release)(void *) = free;
    void *block = malloc(10);

    release(block);
    release(block); /* NOLINT(clang-analyzer-unix.Malloc): the fault under test */
    return 0;
}

/* Shows the result of each read in hex, until end of file or a 'q'. */
static int show_reads(void)
{
    unsigned char bytes[64] = {0};
    ssize_t size = 0;

    puts("ready");
    do {
        size = read(0, bytes, sizeof(bytes));
        printf("<");
        for (ssize_t i = 0; i < size; i++)
            printf("%02x", bytes[i]);
        puts(">");
    } while (size > 0 && bytes[0] != 'q');
    return size < 0;
}

static int show_raw_reads(void)
{
    struct termios modes;

    if (tcgetattr(0, &modes) < 0)
        return 1;
    cfmakeraw(&modes);
    return tcsetattr(0, TCSAFLUSH, &modes) < 0 || show_reads();
}

static int never_poll(struct poll_entry *entries, size_t count, deadline_t deadline)
{
    (void)entries;
    (void)count;
    return (int)usys_sleep(deadline);
}

static int never_arm(struct poll_entry *entries, size_t count, cap_t notification)
{
    (void)entries;
    (void)count;
    (void)notification;
    return 0;
}

/* Waits for a line together with a file of another kind, which is never ready or closed. */
static int poll_for_line(void)
{
    static const struct file_ops never = {.poll = never_poll, .poll_arm = never_arm};
    static struct file other;
    char line[64] = {0};

    file_init(&other, &never, O_RDONLY);
    struct pollfd fds[] = {{fd_install(&other, false), POLLIN, 0}, {0, POLLIN, 0}};
    if (fcntl(0, F_SETFL, O_NONBLOCK) < 0 || read(0, line, 1) != -1 || errno != EAGAIN)
        return 1;
    puts("ready");
    if (poll(fds, 2, -1) != 1 || read(0, line, sizeof(line) - 1) < 0)
        return 1;
    printf("polled %s", line);
    return 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } probes[] = {
        {"start", show_start},     {"spawn", spawn_with_state}, {"exit", end_in_order},
        {"outlive", outlive_main}, {"assert", fail_assertion},  {"free", free_twice},
        {"cooked", show_reads},    {"raw", show_raw_reads},     {"poll", poll_for_line},
    };

    arguments = argv;
    for (size_t i = 0; argc > 1 && i < sizeof(probes) / sizeof(*probes); i++) {
        if (strcmp(argv[1], probes[i].name) == 0)
            return probes[i].run();
    }
    return 2;
}
