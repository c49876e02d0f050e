/*
 * bench command -- PROGRAM [ARG...]: a user's own workload, from its spawning to its end. The
 * servers that it moves are those that are placed `kernel` when it starts.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <chcore/process.h>
#include <chcore/profile.h>

#include "arrangement.h"
#include "bench.h"
#include "helper.h"
#include "sampler.h"

char *const *command_words;

static uint32_t servers[MAX_DOMAINS];
static unsigned server_count;

static void find_servers(void)
{
    struct process_entry entry;

    for (long pid = 0; (pid = process_next((uint32_t)pid, &entry)) > 0;)
        if (entry.service[0] && entry.info.placement == PLACEMENT_KERNEL &&
            server_count < COUNT_OF(servers))
            servers[server_count++] = entry.info.pid;
}

static bool place_servers(enum placement placement)
{
    bool all = true;

    for (unsigned i = 0; i < server_count; i++)
        all &= place(servers[i], placement, NULL);
    return all;
}

/* Gives the program's status, or -1 after a complaint. */
static int run_to_end(const struct spawn_options *options)
{
    struct refusal why;
    struct process_end end;

    long pid = process_spawn(options, &why);
    if (pid < 0)
        complain("cannot run %s: %s", options->program, why.text);
    else if (process_wait((uint32_t)pid, DEADLINE_NEVER, &end) < 0)
        complain("cannot wait for %s", options->program);
    else
        return end.status;
    return -1;
}

uint64_t time_command(const void *options, unsigned operations)
{
    (void)operations;
    uint64_t start = fenced_ticks();
    int status = run_to_end(options);
    if (status > 0)
        complain("%s ended with status %d", ((const struct spawn_options *)options)->program,
                 status);
    return status ? BATCH_FAILED : fenced_ticks() - start;
}

static bool measure_case(const struct arrangement *where, int nowhere)
{
    /* Each byte to the console would be a VM exit. */
    const struct spawn_fd quiet[] = {{STDIN_FILENO, nowhere}, {STDOUT_FILENO, nowhere}};
    const struct spawn_options options = {
        .program = command_words[0],
        .argv = command_words,
        .placement = where->applications,
        .fds = quiet,
        .fd_count = COUNT_OF(quiet),
    };
    const struct workload workload = {
        .name = where->name,
        .operations = 1,
        .samples = 5,
        .run = time_command,
        .context = &options,
    };

    begin_case(where->name);
    return !is_wanted(where->name) || (place_servers(where->servers) && measure(&workload));
}

bool bench_command(void)
{
    if (!command_words || !command_words[0])
        return complain("expected: bench command [CASE...] -- PROGRAM [ARG...]");
    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nowhere < 0)
        return complain("cannot open /dev/null: %s", strerror(errno));

    find_servers();
    bool all = true;
    for (const struct arrangement *p = possible_arrangements(); p->name; p++)
        all &= measure_case(p, nowhere);
    close(nowhere);
    return place_servers(PLACEMENT_KERNEL) && all;
}

int run_once(const char *arrangement, char *const *words)
{
    const struct arrangement *where = possible_arrangements();

    while (where->name && strcmp(where->name, arrangement) != 0)
        where++;
    if (!where->name) {
        complain("there is no case '%s'", arrangement);
        return 2;
    }
    find_servers();
    if (!place_servers(where->servers))
        return 1;
    profile_enter();
    int status = run_to_end(&(struct spawn_options){.program = words[0], .argv = words});
    profile_leave(0);
    return status < 0 ? 1 : status;
}
