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

static int await_foreground(uint32_t pid, const char *name)
{
    struct process_end end;

    interrupt_aim(pid);
    long result = process_wait(pid, DEADLINE_NEVER, &end);
    interrupt_aim(0);
    if (result < 0)
        return complain(1, "%s: %s", name, strerror((int)-result));

    report_crash(name, &end);
    shell.interrupted = interrupt_pending();
    return shell.interrupted ? STATUS_INTERRUPTED : end.status;
}

int job_run(char **argv, char **environment, bool background)
{
    struct spawn_options options = {.argv = argv, .envp = environment};
    struct refusal why;

    /* Doing /bin/lift's work here makes $! the pid of the lifted program, not of a go-between. */
    if (strcmp(argv[0], "lift") == 0 && argv[1] && argv[1][0] != '-') {
        options.argv++;
        options.placement = PLACEMENT_KERNEL;
    }
    options.program = options.argv[0];

    jobs_collect();
    long pid = process_spawn(&options, &why);
    if (pid == -ENOENT && !strchr(options.program, '/'))
        return complain(STATUS_NOT_FOUND, "%s: command not found", options.program);
    if (pid < 0)
        return complain(pid == -ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "%s%s: %s",
                        options.argv == argv ? "" : "lift ", options.program, why.text);
    if (!background)
        return await_foreground((uint32_t)pid, options.program);

    remember((uint32_t)pid, options.program);
    shell.last_background = pid;
    if (shell.interactive)
        dprintf(STDERR_FILENO, "[%ld]\n", pid);
    return 0;
}
