#include "jobs.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <chcore/lock.h>
#include <chcore/process.h>

#include "interrupt.h"
#include "shell.h"

/* More than can run at once, so a new job always finds an ended one to displace. */
#define REMEMBERED_JOBS 512
#define BREAK_CHECK_NS 50000000

struct job {
    uint32_t pid; /* 0: free */
    bool running;
    int status;
    char name[PROCESS_NAME_BYTES];
};

static struct job jobs[REMEMBERED_JOBS];
static unsigned running_count;

static struct job *job_with(uint32_t pid)
{
    for (struct job *job = jobs; job < jobs + REMEMBERED_JOBS; job++)
        if (job->pid == pid)
            return job;
    return NULL;
}

static void remember(uint32_t pid, const char *name)
{
    struct job *oldest = NULL;

    for (struct job *job = jobs; job < jobs + REMEMBERED_JOBS; job++)
        if (!job->running && (!oldest || job->pid < oldest->pid))
            oldest = job;
    if (!oldest)
        return;
    *oldest = (struct job){.pid = pid, .running = true};
    strlcpy(oldest->name, name, sizeof(oldest->name));
    running_count++;
}

static void report_crash(const char *name, const struct process_end *end)
{
    if (end->crash[0])
        complain(0, "%s crashed: %s", name, end->crash);
}

/* Waits for any background job to end. */
static long collect_one(deadline_t deadline)
{
    struct process_end end;
    long pid = process_wait(PROCESS_ANY_CHILD, deadline, &end);
    struct job *job = pid > 0 ? job_with((uint32_t)pid) : NULL;

    if (job) {
        job->running = false;
        job->status = end.status;
        running_count--;
        report_crash(job->name, &end);
        if (shell.interactive)
            dprintf(STDERR_FILENO, "[%ld] %s ended with status %d\n", pid, job->name, job->status);
    }
    return pid;
}

void jobs_collect(void)
{
    while (running_count && collect_one(DEADLINE_NOW) > 0)
        continue;
}

/* Waits for `job`, or for all if it is NULL. Ctrl-C ends the wait, and leaves the jobs running. */
static int await(const struct job *job)
{
    while (job ? job->running : running_count) {
        long result =
            collect_one(shell.interactive ? deadline_after(BREAK_CHECK_NS) : DEADLINE_NEVER);
        if (result < 0 && result != -ETIMEDOUT)
            return complain(1, "wait: %s", strerror((int)-result));
        if (interrupt_pending()) {
            shell.interrupted = true;
            return STATUS_INTERRUPTED;
        }
    }
    return job ? job->status : 0;
}

int job_wait(uint32_t pid)
{
    const struct job *job = pid ? job_with(pid) : NULL;

    if (!job)
        return complain(STATUS_NOT_FOUND, "wait: %u is not a job of this shell", (unsigned)pid);
    return await(job);
}

int jobs_wait_all(void)
{
    return await(NULL);
}

static int status_of(const struct child *child)
{
    struct process_end end;

    if (!child->pid)
        return child->status;
    long result = process_wait(child->pid, DEADLINE_NEVER, &end);
    if (result < 0)
        return complain(1, "%s: %s", child->name, strerror((int)-result));
    report_crash(child->name, &end);
    return end.status;
}

int job_in_foreground(const struct child *children, size_t count)
{
    int status = 0;

    if (count == 1 && !children->pid)
        return children->status;
    interrupt_aim(children, count);
    for (size_t i = 0; i < count; i++)
        status = status_of(&children[i]);
    interrupt_aim(NULL, 0);
    shell.interrupted = interrupt_pending();
    return shell.interrupted ? STATUS_INTERRUPTED : status;
}

int job_in_background(const struct child *child)
{
    if (!child->pid)
        return child->status;
    remember(child->pid, child->name);
    shell.last_background = child->pid;
    if (shell.interactive)
        dprintf(STDERR_FILENO, "[%u]\n", (unsigned)child->pid);
    return 0;
}

/* Not getenv, since `PATH=... program` applies to the search too. */
static const char *value_after(char **environment, const char *prefix, const char *otherwise)
{
    for (; *environment; environment++)
        if (strncmp(*environment, prefix, strlen(prefix)) == 0)
            return *environment + strlen(prefix);
    return otherwise;
}

/* The list has colons between its names. */
static bool is_listed(const char *name, const char *list)
{
    while (*list) {
        size_t length = strcspn(list, ":");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
        list += length + (list[length] == ':');
    }
    return false;
}

static enum placement default_placement(const char *program, char **environment)
{
    const char *slash = strrchr(program, '/');
    const char *name = slash ? slash + 1 : program;

    if (is_listed(name, value_after(environment, "CHCORE_LIFT=", "")))
        return PLACEMENT_KERNEL;
    if (is_listed(name, value_after(environment, "CHCORE_LIFT_SHARED=", "")))
        return PLACEMENT_SHARED;
    return PLACEMENT_USER;
}

struct child job_start(char **argv, char **environment)
{
    struct spawn_options options = {.argv = argv,
                                    .envp = environment,
                                    .placement = default_placement(argv[0], environment),
                                    .search = value_after(environment, "PATH=", DEFAULT_PATH),
                                    .in_background = shell.starting_background};
    struct refusal why;

    /* Doing /bin/lift's work here makes $! the pid of the lifted program, not of a go-between. */
    if (strcmp(argv[0], "lift") == 0 && argv[1]) {
        bool is_shared = strcmp(argv[1], "--shared") == 0;
        char **lifted = argv + 1 + is_shared;

        if (*lifted && **lifted != '-') {
            options.argv = lifted;
            options.placement = is_shared ? PLACEMENT_SHARED : PLACEMENT_KERNEL;
        }
    }
    options.program = options.argv[0];

    struct child child = {0};
    long pid = process_spawn(&options, &why);
    /* A script whose interpreter is missing has a reason of its own. */
    if (pid == -ENOENT && !strchr(options.program, '/') && !strcmp(why.text, strerror(ENOENT)))
        child.status = complain(STATUS_NOT_FOUND, "%s: command not found", options.program);
    else if (pid < 0)
        child.status = complain(pid == -ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "%s%s: %s",
                                options.argv == argv ? "" : "lift ", options.program, why.text);
    else
        child.pid = (uint32_t)pid;
    strlcpy(child.name, options.program, sizeof(child.name));
    return child;
}
