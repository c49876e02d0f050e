/* Memory and keys come back. Each case first does a little of the same, to touch its own pages. */
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cases.h>

#include "fragile.h"

#define SETTLE_TRIES 100
#define WARM_UP 8

/* Servers clean up after a dead client on threads of their own, so wait until nothing changes. */
static struct system_info at_rest(void)
{
    struct system_info earlier = {0};
    struct system_info now = {0};

    for (int i = 0; i < SETTLE_TRIES; i++, earlier = now) {
        usys_sleep(deadline_after(200 * MS));
        usys_system_info(&now);
        if (now.free_bytes == earlier.free_bytes)
            break;
    }
    return now;
}

/* If memory is missing, this says who has it. */
static void print_residents(void)
{
    struct process_entry entry;

    for (long pid = 0; (pid = process_next((uint32_t)pid, &entry)) > 0;)
        printf("%s %lu; ", entry.info.name, entry.info.resident_bytes / PAGE_BYTES);
    puts("in pages");
}

/* `tidy`, which may be NULL, brings the system to the same state before each look. */
static void check_nothing_leaks(void (*cycle)(int), int count, void (*tidy)(void))
{
    struct system_info looks[2];

    for (int look = 0; look < 2; look++) {
        for (int i = 0; i < (look ? count : WARM_UP); i++)
            cycle(i);
        if (tidy)
            tidy();
        print_residents();
        looks[look] = at_rest();
    }

    struct system_info before = looks[0];
    struct system_info after = looks[1];
    printf("free bytes %lu -> %lu, free keys %u -> %u\n", before.free_bytes, after.free_bytes,
           before.free_keys, after.free_keys);
    CHECK_EQ(after.free_bytes, before.free_bytes);
    CHECK_EQ(after.available_bytes, before.available_bytes);
    CHECK_EQ(after.free_keys, before.free_keys);
    CHECK_EQ(after.processes, before.processes);
    CHECK_EQ(after.threads, before.threads);
}

static void run_to_the_end(char *const argv[], enum placement placement)
{
    struct spawn_fd no_output = {.child = STDOUT_FILENO, .parent = -1};
    struct spawn_options options = {
        .program = argv[0], .argv = argv, .placement = placement, .fds = &no_output, .fd_count = 1};
    struct process_end end = {.status = -1};

    long pid = process_spawn(&options, NULL);
    CHECK(pid > 0 && process_wait((uint32_t)pid, DEADLINE_NEVER, &end) == pid);
    CHECK_EQ(end.status, 0);
}

static void spawn_and_exit(int round)
{
    run_to_the_end((char *[]){"true", NULL}, round % 2);
}

TEST(a_thousand_processes_leave_nothing_behind)
{
    check_nothing_leaks(spawn_and_exit, 1000, NULL);
}

static void await_httpd(void)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(80), .sin_addr = {htonl(INADDR_LOOPBACK)}};

    for (bool up = false; !up; usys_sleep(deadline_after(MS))) {
        int fd = socket(AF_INET, SOCK_STREAM, 0);
        up = connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0;
        close(fd);
    }
}

static const char *const names[] = {"loopback", "tcpip", "socket", "httpd"};

/* Which threads have a stack in which server depends on the timing of the traffic so far. */
static void renew_servers(void)
{
    for (int i = 0; i < 4; i++) {
        kill_server(names[i]);
        at_rest();
    }
}

static void restart_a_server(int round)
{
    kill_server(names[round % 4]);
    await_httpd();
    run_to_the_end((char *[]){"httpload", "-n", "1", NULL}, PLACEMENT_USER);
}

TEST(a_hundred_restarts_leave_nothing_behind)
{
    check_nothing_leaks(restart_a_server, 100, renew_servers);
}
