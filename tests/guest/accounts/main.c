/* Whatever is refused, and however a process ends, others live and all of its memory comes back. */
#include <signal.h>
#include <stdlib.h>

#include <cases.h>
#include <chcore/clock.h>
#include <chcore/process.h>
#include <info.h>

#include "roles.h"

#define STATUS_OUT_OF_MEMORY (128 + SIGKILL)
#define SETTLE_TRIES 500

/*
 * Servers clean up after a dead client on threads of their own. They also touch more of their own
 * pages as time goes on, so those count as free here.
 */
static struct system_info at_rest(void)
{
    struct process_entry entry;

    usys_sleep(deadline_after(100 * NS_PER_MS));
    struct system_info info = system_now();
    for (long pid = 0; (pid = process_next((uint32_t)pid, &entry)) > 0;)
        info.free_bytes += entry.info.resident_bytes;
    return info;
}

static void check_all_is_back(const struct system_info *before)
{
    for (int i = 0; i < SETTLE_TRIES && system_now().job_bytes != before->job_bytes; i++)
        usys_sleep(deadline_after(10 * NS_PER_MS));

    struct system_info after = at_rest();
    CHECK_EQ(after.job_bytes, before->job_bytes);
    CHECK_EQ(after.free_bytes, before->free_bytes);
    CHECK_EQ(after.processes, before->processes);
    CHECK_EQ(after.threads, before->threads);
    CHECK_EQ(after.free_keys, before->free_keys);
}

static long start(char *role, long argument, enum placement placement)
{
    char text[24];
    char *argv[] = {PROGRAM, "as", role, text, NULL};

    snprintf(text, sizeof(text), "%ld", argument);
    return process_spawn(
        &(struct spawn_options){.program = PROGRAM, .argv = argv, .placement = placement}, NULL);
}

static struct process_end finish(long pid)
{
    struct process_end end = {.status = -1};

    CHECK(pid > 0 && process_wait((uint32_t)pid, DEADLINE_NEVER, &end) == pid);
    return end;
}

static long start_server(enum placement placement)
{
    long pid = start("server", 0, placement);

    CHECK(service_await(SERVER) >= 0);
    return pid;
}

/* It must have lived until now. */
static void stop_server(long pid)
{
    CHECK_EQ(process_kill_pid((uint32_t)pid, SIGTERM, 0, NULL), 0);
    CHECK_EQ(finish(pid).signal, SIGTERM);
}

static unsigned count_restarts(void)
{
    struct process_entry entry;
    unsigned count = 0;

    for (long pid = 0; (pid = process_next((uint32_t)pid, &entry)) > 0;)
        count += entry.restarts;
    return count;
}

static void refuse_each_request(enum placement placement)
{
    long server = start_server(placement);
    int status = 0;
    long request = 0;

    CHECK_EQ(finish(start("work", 0, placement)).status, 0);
    unsigned restarts = count_restarts();
    struct system_info before = at_rest();

    while (status == 0 || status == STATUS_OUT_OF_MEMORY)
        status = finish(start("work", ++request, placement)).status;
    CHECK_EQ(status, STATUS_NOT_REFUSED);
    CHECK(request > 100);
    CHECK_EQ(count_restarts(), restarts);
    check_all_is_back(&before);
    CHECK_EQ(usys_system_audit(), 0);
    stop_server(server);
}

TEST(each_request_is_refused_in_turn_in_ring_3)
{
    refuse_each_request(PLACEMENT_USER);
}

TEST(each_request_is_refused_in_turn_in_a_domain)
{
    refuse_each_request(PLACEMENT_KERNEL);
}

static void run_scribblers(enum placement placement)
{
    long server = start_server(placement);

    /* This thread has never been there, so the process has no record of it to write to. */
    CHECK_EQ(finish(start("scribbler", thread_index(), placement)).status, 128 + SIGSEGV);
    stop_server(server);
}

TEST(processes_that_forge_their_records_leave_nothing_behind)
{
    run_scribblers(PLACEMENT_USER);
    run_scribblers(PLACEMENT_KERNEL);
    struct system_info before = at_rest();
    for (int i = 0; i < 4; i++)
        run_scribblers(i % 2);
    check_all_is_back(&before);
}

TEST(a_client_whose_threads_exhaust_memory_in_a_server_is_ended_and_not_the_server)
{
    for (enum placement placement = 0; placement <= PLACEMENT_KERNEL; placement++) {
        long server = start_server(placement);
        struct process_end end = finish(start("crowd", 0, placement));
        CHECK_EQ(end.status, STATUS_OUT_OF_MEMORY);
        CHECK(strstr(end.crash, "out of memory") != NULL);
        stop_server(server);
    }
}

int main(int argc, char **argv)
{
    return argc == 4 && !strcmp(argv[1], "as") ? play(argv[2], atol(argv[3]))
                                               : run_tests(argc, argv);
}
