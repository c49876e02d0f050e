/*
 * Makes more connections in a row than there are ephemeral ports, and prints for each batch what
 * one cost and how much memory the stack held afterwards.
 */
#include <chcore/process.h>

#include "../net/helpers.h"

#define BATCHES 17
#define BATCH_CONNECTIONS 1000
#define TABLE_CONNECTIONS 2048

static bool one_connection(int listener, uint16_t port, bool client_closes_first)
{
    int client = socket(AF_INET, SOCK_STREAM, 0);
    char byte;

    if (connect_to(client, port) < 0)
        return false;
    int server = accept(listener, NULL, NULL);
    int first = client_closes_first ? client : server;
    int second = client_closes_first ? server : client;
    return send(first, "x", 1, 0) == 1 && close(first) == 0 && recv(second, &byte, 1, 0) == 1 &&
           recv(second, &byte, 1, 0) == 0 && close(second) == 0;
}

/*
 * The first time that a thread enters a server or uses a connection, it touches pages there. The
 * stack's timer thread does so when it sends a delayed ACK, and the socket server's watcher when it
 * fetches the event that follows. Left to chance, that happens in any batch, and looks like a leak.
 */
static bool run_the_timer(int listener, uint16_t port)
{
    const struct linger until_acknowledged = {.l_onoff = 1, .l_linger = 10};
    int client = socket(AF_INET, SOCK_STREAM, 0);

    if (connect_to(client, port) < 0)
        return false;
    int server = accept(listener, NULL, NULL);
    return send(client, "x", 1, 0) == 1 &&
           setsockopt(client, SOL_SOCKET, SO_LINGER, &until_acknowledged,
                      sizeof(until_acknowledged)) == 0 &&
           close(client) == 0 && close(server) == 0;
}

/* Likewise the stack touches its table of ports a page at a time, as the ports go by. */
static bool pass_through_the_table(int listener, uint16_t port)
{
    for (int i = 0; i < TABLE_CONNECTIONS; i++)
        if (!one_connection(listener, port, i % 2))
            return false;
    return true;
}

int main(void)
{
    int listener = open_listener(1);
    uint16_t port = port_of(listener);
    struct process_entry stack;

    if (!run_the_timer(listener, port) || !pass_through_the_table(listener, port)) {
        perror("net_churn");
        return 1;
    }
    for (int batch = 0; batch < BATCHES; batch++) {
        uint64_t start = clock_ticks();
        for (int i = 0; i < BATCH_CONNECTIONS; i++) {
            if (!one_connection(listener, port, i % 2)) {
                perror("net_churn");
                return 1;
            }
        }
        unsigned long cost = (clock_ticks() - start) / BATCH_CONNECTIONS;
        if (process_describe(process_find("tcpip", NULL), &stack) < 0)
            return 1;
        printf("{\"cost\": %lu, \"resident_bytes\": %lu}\n", cost,
               (unsigned long)stack.info.resident_bytes);
    }
    return 0;
}
