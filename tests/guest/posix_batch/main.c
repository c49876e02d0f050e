/*
 * The main() of a batch: several tests of the Open POSIX Test Suite in one program.
 *
 *     BATCH FIRST       runs each test from that index on in a process of its own, and reports it
 *     BATCH --test N    is that process
 *
 * A report is a line `@ NAME OUTCOME`, after the end of the test's output if it did not pass.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chcore/clock.h>
#include <chcore/lock.h>
#include <chcore/process.h>

#define OUTPUT "/tmp/.output"
#define SHOWN_BYTES 600
/* Waiting costs the host almost nothing, and spinning does. */
#define MOST_SECONDS 150
#define MOST_CPU_SECONDS 10

/* The table is generated, and ends in an entry without a name. */
extern const struct test {
    char *name;
    int (*main)(int argc, char **argv);
} tests[];

/* Whatever a test has started is younger than this process. A restarted server is too. */
#define for_each_remnant(entry)                                                      \
    for (long pid_ = getpid(); (pid_ = process_next((uint32_t)pid_, &(entry))) > 0;) \
        if (!(entry).service[0])

static uint64_t cpu_spent(void)
{
    struct process_entry entry;
    uint64_t ns = 0;

    for_each_remnant(entry) ns += entry.info.cpu_ns;
    return ns;
}

static void end_remnants(void)
{
    struct process_entry entry;

    for_each_remnant(entry) process_kill_pid(entry.info.pid, SIGKILL, 0, NULL);
    while (process_wait(PROCESS_ANY_CHILD, DEADLINE_NOW, NULL) > 0)
        continue;
}

static bool await(long pid, struct process_end *end)
{
    for (int second = 0; second < MOST_SECONDS; second++) {
        if (process_wait((uint32_t)pid, deadline_after(NS_PER_SECOND), end) > 0)
            return true;
        if (cpu_spent() > MOST_CPU_SECONDS * NS_PER_SECOND)
            break;
    }
    return false;
}

static void show_end_of(int output)
{
    char text[SHOWN_BYTES];
    struct stat status = {0};

    fstat(output, &status);
    ssize_t size = pread(output, text, sizeof(text),
                         status.st_size > SHOWN_BYTES ? status.st_size - SHOWN_BYTES : 0);
    printf("%.*s\n", size < 0 ? 0 : (int)size, text);
}

static void run(char *batch, int index, int nothing)
{
    char number[16];
    struct process_end end = {0};
    struct refusal why = {""};
    int output = open(OUTPUT, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);

    snprintf(number, sizeof(number), "%d", index);
    struct spawn_options options = {
        .program = batch,
        .argv = (char *[]){batch, "--test", number, NULL},
        .fds = (struct spawn_fd[]){{0, nothing}, {1, output}, {2, output}},
        .fd_count = 3,
        .in_background = true,
    };
    long pid = process_spawn(&options, &why);
    bool has_ended = pid > 0 && await(pid, &end);

    end_remnants();
    if (!has_ended || end.status)
        show_end_of(output);
    close(output);
    if (pid < 0)
        printf("%s\n@ %s unstarted\n", why.text, tests[index].name);
    else if (!has_ended)
        printf("@ %s timeout\n", tests[index].name);
    else if (end.signal)
        printf("%s\n@ %s signal\n", end.crash[0] ? end.crash : strsignal(end.signal),
               tests[index].name);
    else
        printf("@ %s %d\n", tests[index].name, end.status);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    int index = (int)strtol(argv[argc - 1], NULL, 10);

    if (argc == 3)
        return tests[index].main(1, (char *[]){tests[index].name, NULL});

    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (argc != 2 || nothing < 0 || chdir("/tmp") < 0)
        return EXIT_FAILURE;
    for (; tests[index].name; index++)
        run(argv[0], index, nothing);
    return EXIT_SUCCESS;
}
