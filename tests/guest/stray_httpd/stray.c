/* While it serves one connection, httpd follows a pointer into another. Run it with -p 81. */
#include <arpa/inet.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../../../apps/httpd/client.h"

__typeof__(client_step) __real_client_step;

short __wrap_client_step(struct client *client, uint64_t now)
{
    static struct client *first;

    if (!first)
        first = client;
    (void)*(volatile char *)client;
    dprintf(STDOUT_FILENO, "read its own\n");
    if (client != first) {
        (void)*(volatile char *)first;
        dprintf(STDOUT_FILENO, "read another's\n");
        _exit(0);
    }
    return __real_client_step(client, now);
}

static void *connect_twice(void *unused)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(81), .sin_addr = {htonl(INADDR_LOOPBACK)}};

    for (int made = 0; made < 2;) {
        int fd = socket(AF_INET, SOCK_STREAM, 0);
        if (connect(fd, (const struct sockaddr *)&address, sizeof(address)) == 0) {
            made++;
        } else {
            close(fd);
            usleep(10000);
        }
    }
    return unused;
}

__attribute__((constructor)) static void start_clients(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, connect_twice, NULL);
}
