/* Which space procmgr gives a process that is placed `shared`. */
#include <signal.h>
#include <stdlib.h>

#include <cases.h>
#include <chcore/clock.h>
#include <chcore/process.h>
#include <chcore/service.h>

#define CROWD 100
#define PAIRS 20

enum operation {
    TELL_PID,
    TELL_PKRU,
    CONNECT, /* to the server with the number in w1 */
    RELAY,   /* to that server, w1 times */
};

static struct server {
    uint32_t pid;
    ipc_struct_t connection;
} servers[CROWD];

static const char *name_of(uint64_t number)
{
    static char name[PROCESS_NAME_BYTES];

    snprintf(name, sizeof(name), "tenant%u", (unsigned)number);
    return name;
}

static long serve(uint64_t operation, uint64_t w1, uint64_t w2 __unused, uint64_t w3 __unused,
                  badge_t badge __unused)
{
    static ipc_struct_t next;
    long result = 0;

    if (operation == TELL_PKRU) {
        __asm__ volatile("rdpkru" : "=a"(result) : "c"(0) : "rdx");
        return result;
    }
    if (operation == CONNECT)
        return service_connect(&next, name_of(w1), 0);
    for (; operation == RELAY && w1 && result >= 0; w1--)
        result = ipc_call_words(&next, TELL_PID, 0, 0, 0);
    return operation == RELAY ? result : process_page()->pid;
}

static long ask(unsigned number, enum operation operation, uint64_t word)
{
    return ipc_call_words(&servers[number].connection, operation, word, 0, 0);
}

static bool start(unsigned number, enum placement placement)
{
    char *name = (char *)name_of(number);
    struct spawn_options options = {
        .program = "spaces", .argv = (char *[]){"serve", name, NULL}, .placement = placement};
    long pid = process_spawn(&options, NULL);

    servers[number].pid = (uint32_t)pid;
    return pid > 0 && service_connect(&servers[number].connection, name, 0) == 0;
}

static void stop(unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        process_kill_pid(servers[i].pid, SIGKILL, 0, NULL);
        process_wait(servers[i].pid, DEADLINE_NEVER, NULL);
        ipc_close_connection(&servers[i].connection);
    }
}

static struct process_info info_of(unsigned number)
{
    struct process_entry entry = {0};

    CHECK_EQ(process_describe(servers[number].pid, &entry), 0);
    return entry.info;
}

static enum carrier carrier_between(unsigned client, unsigned server)
{
    struct connection_info info = {0};

    for (long at = 0; (at = process_connection(servers[client].pid, at, &info)) >= 0; at++) {
        if (info.server_pid == servers[server].pid)
            return info.carrier;
    }
    FAIL("%u has no connection to %u", client, server);
    return BY_KERNEL;
}

TEST(a_hundred_keyed_servers_answer)
{
    static uint16_t keys_taken[MAX_SPACES];
    unsigned spaces = 0;

    for (unsigned i = 0; i < CROWD; i++)
        REQUIRE(start(i, PLACEMENT_SHARED));
    for (unsigned i = 0; i < CROWD; i++) {
        struct process_info info = info_of(i);

        CHECK(info.key && !(keys_taken[info.space] >> info.key & 1));
        spaces += !keys_taken[info.space];
        keys_taken[info.space] |= 1 << info.key;
        CHECK_EQ(ask(i, TELL_PID, 0), servers[i].pid);
        /* Of the even bits, which deny access, only its own key's is clear. */
        CHECK_EQ(~ask(i, TELL_PKRU, 0) & 0x55555555, 1L << 2 * info.key);
    }
    CHECK_EQ(spaces, (CROWD + MAX_DOMAINS - 1) / MAX_DOMAINS);
    CHECK_EQ(usys_system_audit(), 0);

    struct refusal why = {""};
    CHECK_EQ(process_migrate(NULL, PLACEMENT_IN_SPACE(info_of(0).space), NULL, &why), -ENOSPC);
    CHECK(strstr(why.text, "of that space"));
    CHECK_EQ(process_migrate(NULL, PLACEMENT_IN_SPACE(1), NULL, NULL), -EINVAL);
    stop(CROWD);
}

TEST(a_newcomer_joins_those_that_it_has_had_most_calls_with)
{
    enum {
        CALLER,
        NEWCOMER,
        CALLEE,
        SERVERS
    };

    REQUIRE(start(CALLER, PLACEMENT_IN_SPACE(400)) && start(NEWCOMER, PLACEMENT_USER) &&
            start(CALLEE, PLACEMENT_IN_SPACE(300)));
    CHECK_EQ(ask(CALLER, CONNECT, NEWCOMER) | ask(NEWCOMER, CONNECT, CALLEE), 0);
    CHECK(ask(CALLER, RELAY, 20) > 0 && ask(NEWCOMER, RELAY, 10) > 0);
    CHECK_EQ(process_migrate_pid(servers[NEWCOMER].pid, PLACEMENT_SHARED, NULL, NULL), 1);
    CHECK_EQ(info_of(NEWCOMER).space, 400);
    CHECK_EQ(carrier_between(CALLER, NEWCOMER), BY_GATE);
    CHECK_EQ(process_migrate_pid(servers[NEWCOMER].pid, PLACEMENT_SHARED, NULL, NULL), 0);

    CHECK(ask(NEWCOMER, RELAY, 30) > 0);
    CHECK_EQ(process_migrate_pid(servers[NEWCOMER].pid, PLACEMENT_USER, NULL, NULL), 1);
    CHECK_EQ(process_migrate_pid(servers[NEWCOMER].pid, PLACEMENT_SHARED, NULL, NULL), 1);
    CHECK_EQ(info_of(NEWCOMER).space, 300);
    stop(SERVERS);
}

/* Server N calls server N + PAIRS. One more server is never called. */
TEST(auto_uses_every_placement_and_keeps_partners_together)
{
    unsigned placed[PLACEMENT_COUNT] = {0};

    for (unsigned i = 0; i <= 2 * PAIRS; i++)
        REQUIRE(start(i, PLACEMENT_USER));
    for (unsigned i = 0; i < PAIRS; i++)
        CHECK_EQ(ask(i, CONNECT, i + PAIRS), 0);
    REQUIRE(placement_set_mode(PLACEMENT_AUTO, NULL) == PLACEMENT_AUTO);
    for (int round = 0; round < 40; round++) {
        for (unsigned i = 0; i < 5 * PAIRS; i++)
            CHECK_EQ(ask(i % PAIRS, RELAY, 1), servers[i % PAIRS + PAIRS].pid);
        usys_sleep(deadline_after(50 * NS_PER_MS));
    }
    placement_set_mode(PLACEMENT_MANUAL, NULL);

    for (unsigned i = 0; i < PAIRS; i++) {
        enum placement front = info_of(i).placement, back = info_of(i + PAIRS).placement;
        placed[front]++;
        placed[back]++;
        if (front != PLACEMENT_KERNEL && back != PLACEMENT_KERNEL)
            CHECK_EQ(carrier_between(i, i + PAIRS), BY_GATE);
    }
    CHECK(placed[PLACEMENT_SHARED] >= 10);
    CHECK_EQ(placed[PLACEMENT_KERNEL] > 0, placement_is_offered(PLACEMENT_KERNEL));
    CHECK_EQ(info_of(2 * PAIRS).placement, PLACEMENT_USER);
    stop(2 * PAIRS + 1);
}

int main(int argc, char **argv)
{
    if (strcmp(argv[0], "serve") == 0)
        return service_register(argv[1], serve, 0, NULL) < 0 ? 1 : (int)usys_thread_exit();
    return run_tests(argc, argv);
}
