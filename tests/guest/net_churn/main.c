/*
 * Makes more connections in a row than there are ephemeral ports, and prints for each batch what
 * one cost and how much memory the stack held afterwards.
 */
#include <chcore/process.h>

#include "../net/helpers.h"

#define BATCHES 17
#define BATCH_CONNECTIONS 1000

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

int main(void)
{
    int listener = open_listener(1);
    uint16_t port = port_of(listener);
    struct process_entry stack;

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
