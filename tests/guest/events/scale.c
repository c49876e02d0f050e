/* Prints what an echo through epoll costs, in clock ticks, among few connections and among many. */
#include "support.h"

#define FEW 50
#define MANY 500
#define ECHOES 1000

static int clients[MANY];

/* The connections take turns, so that each is the one that was used longest ago. */
static uint64_t cost_among(int epoll, int count)
{
    uint64_t start = clock_ticks();
    char bytes[64] = {0};

    for (int i = 0; i < ECHOES; i++) {
        struct epoll_event event;
        CHECK_EQ(write(clients[i % count], bytes, sizeof(bytes)), sizeof(bytes));
        CHECK_EQ(epoll_wait(epoll, &event, 1, -1), 1);
        CHECK_EQ(read(event.data.fd, bytes, sizeof(bytes)), sizeof(bytes));
        CHECK_EQ(write(event.data.fd, bytes, sizeof(bytes)), sizeof(bytes));
        CHECK_EQ(read(clients[i % count], bytes, sizeof(bytes)), sizeof(bytes));
    }
    return (clock_ticks() - start) / ECHOES;
}

ROLE(echo)
{
    int listener = open_listener(1);
    int epoll = epoll_create1(0);

    for (int i = 0; i < MANY; i++) {
        clients[i] = socket(AF_INET, SOCK_STREAM, 0);
        CHECK_EQ(connect_to(clients[i], port_of(listener)), 0);
        CHECK_EQ(watch(epoll, EPOLL_CTL_ADD, accept(listener, NULL, NULL), EPOLLIN), 0);
        if (i + 1 == FEW || i + 1 == MANY)
            printf("%lu\n", cost_among(epoll, i + 1));
    }
    return test_state.failed;
}
