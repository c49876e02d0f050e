/*
 * fuzz TARGET SEED CALLS [NAME]: makes about CALLS random calls to TARGET, a server or `kernel`,
 * from children that take turns in ring 3 and in a domain. They register as NAME, for a server that
 * takes only one client. Prints how many calls were made and how many succeeded.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <chcore/process.h>
#include <chcore/service.h>

#include "fuzz.h"

#define REPORT_EVERY 8
#define CALLS_PER_CHILD 400
#define MOST_CHILDREN 2000
#define STUCK_NS 10000000

static uint64_t calls, successes;

static long count(uint64_t made, uint64_t succeeded, uint64_t w2, uint64_t w3, badge_t badge)
{
    (void)w2, (void)w3, (void)badge;
    if (made <= REPORT_EVERY && succeeded <= made) { /* a child may call here at random too */
        __atomic_add_fetch(&calls, made, __ATOMIC_RELAXED);
        __atomic_add_fetch(&successes, succeeded, __ATOMIC_RELAXED);
    }
    return 0;
}

static int be_child(const char *target, uint64_t seed, const char *name)
{
    bool is_kernel = !strcmp(target, "kernel");
    bool is_procmgr = !strcmp(target, "procmgr");
    ipc_struct_t parent, server;

    if (service_connect(&parent, "fuzz", 0) || (name && service_register(name, count, 0, NULL)))
        return 1;
    if (is_procmgr ? ipc_register_client(&server, CAP_FIRST_GIVEN, 0)
                   : !is_kernel && service_connect(&server, target, 0))
        return 1;
    ipc_call_words(&parent, 1, 0, 0, 0);
    for (int done = 0; done < CALLS_PER_CHILD; done += REPORT_EVERY) {
        uint64_t succeeded = 0;
        for (int i = 0; i < REPORT_EVERY; i++)
            succeeded +=
                (is_kernel ? fuzz_kernel(&seed) : fuzz_server(&seed, &server, is_procmgr)) >= 0;
        ipc_call_words(&parent, REPORT_EVERY, succeeded, 0, 0);
    }
    return (int)usys_cap_group_kill(CAP_SELF, 0);
}

/* A child that has started and then stops counting waits for something that will not come. */
static void watch(uint32_t pid)
{
    uint64_t at_start = calls;

    for (uint64_t seen = at_start;; seen = calls) {
        if (process_wait(pid, deadline_after(STUCK_NS), NULL) > 0)
            return;
        if (calls == seen && seen != at_start)
            process_kill_pid(pid, SIGKILL, KILL_DESCENDANTS, NULL);
    }
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    uint64_t seed = strtoull(argv[2], NULL, 10);
    if (!strcmp(argv[3], "child"))
        return be_child(argv[1], seed, argv[4]);
    if (service_register("fuzz", count, IPC_KEEP_AUTHORITY, NULL))
        return 1;

    for (int child = 0; calls < strtoull(argv[3], NULL, 10) && child < MOST_CHILDREN; child++) {
        char text[24];
        char *arguments[] = {"fuzz", argv[1], text, "child", argv[4], NULL};
        struct spawn_options options = {
            .program = "fuzz", .argv = arguments, .placement = child % 2};
        snprintf(text, sizeof(text), "%lu", (unsigned long)draw(&seed));
        long pid = process_spawn(&options, NULL);
        if (pid < 0)
            return 1;
        watch((uint32_t)pid);
    }
    printf("{\"calls\": %lu, \"successes\": %lu, \"breaches\": %ld}\n", (unsigned long)calls,
           (unsigned long)successes, usys_system_audit());
    return 0;
}
