#include <pthread.h>

#include <cases.h>
#include <chcore/service.h>

#include "roles.h"

TEST(unknown_names_are_errors)
{
    ipc_struct_t connection;

    CHECK_EQ(service_connect(&connection, "nobody", 0), -ENOENT);
    CHECK_EQ(service_connect(&connection, "", 0), -ENOENT);
    CHECK_EQ(service_connect(&connection, "a-name-that-is-over-31-characters", 0), -ENOENT);
    CHECK_EQ(process_find("nobody", NULL), -ESRCH);
    CHECK_EQ(process_find("", NULL), -ESRCH);
    CHECK_EQ(process_find("4294967297", NULL), -ESRCH);
}

TEST(a_name_has_one_holder_while_it_lives)
{
    ipc_struct_t connection;

    for (int round = 0; round < 2; round++) {
        long server = START("serve", "adder");
        REQUIRE(service_connect(&connection, "adder", 0) == 0);
        CHECK_EQ(ipc_call_words(&connection, 1, 2, 3, 4), 10);
        CHECK_EQ(process_find("adder", NULL), server);
        CHECK_EQ(status_of(START("serve", "adder")), EEXIST);
        dispose(server);
        CHECK_EQ(ipc_call_words(&connection, 1, 2, 3, 4), -EOWNERDEAD);
        ipc_close_connection(&connection);
        CHECK_EQ(service_connect(&connection, "adder", 0), -ENOENT);
    }
}

TEST(a_parent_waits_for_a_child_that_is_slow_to_take_its_name)
{
    ipc_struct_t connection;
    long server = START("serve-late", "tardy");

    REQUIRE(service_connect(&connection, "tardy", 0) == 0);
    ipc_close_connection(&connection);
    dispose(server);
}

TEST(a_name_can_be_awaited)
{
    long server = START("serve", "awaited");

    CHECK_EQ(service_await("awaited"), 0);
    CHECK_EQ(process_find("awaited", NULL), server);
    CHECK_EQ(service_await("awaited"), 0);
    CHECK_EQ(service_await("a b"), -EINVAL);
    dispose(server);
}

TEST(bad_names_cannot_be_registered)
{
    CHECK_EQ(status_of(START("serve", "procmgr")), EEXIST);
    CHECK_EQ(status_of(START("serve", "12")), EINVAL);
    CHECK_EQ(status_of(START("serve", "a b")), EINVAL);
}

TEST(a_server_chooses_its_clients)
{
    long server = START("serve", "picky", "friend pal");
    char *impostor[] = {PROGRAM, "as", "connect", "picky", NULL};
    ipc_struct_t connection;

    CHECK_EQ(service_connect(&connection, "picky", 0), -EACCES);
    CHECK_EQ(status_of(start_as("friend", impostor)), EACCES);
    CHECK_EQ(status_of(START("connect", "picky", "frien")), EACCES);
    CHECK_EQ(status_of(START("connect", "picky", "friend")), 0);
    CHECK_EQ(status_of(START("connect", "picky", "pal")), 0);
    dispose(server);
}

static struct service shared = SERVICE("shared", 0);

static void *use_shared(void *unused)
{
    (void)unused;
    const ipc_struct_t *connection = service_get(&shared);
    if (CHECK(connection))
        CHECK_EQ(ipc_call_words(connection, 5, 6, 0, 0), 11);
    return NULL;
}

TEST(threads_share_one_lazy_connection)
{
    struct connection_info info;
    pthread_t threads[4];
    int connections = 0;

    CHECK(!service_get(&shared) && service_error(&shared) == -ENOENT);
    long server = START("serve", "shared");
    for (int i = 0; i < 4; i++)
        REQUIRE(pthread_create(&threads[i], NULL, use_shared, NULL) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);

    for (long at = -1; (at = process_connection(process_page()->pid, at + 1, &info)) >= 0;)
        connections += info.server_pid == server;
    CHECK_EQ(connections, 1);
    dispose(server);
}
