#include "system.h"

#include <pthread.h>
#include <string.h>

#include <chcore/process.h>
#include <chcore/proto/netdev.h>
#include <chcore/proto/socket.h>
#include <chcore/proto/tcpip.h>
#include <chcore/secret.h>
#include <chcore/service.h>

#define CLIENT_PID 7

int socket_main(void);
int tcpip_main(void);

static const struct {
    const char *name;
    ipc_handler *handler;
} services[ENDPOINTS] = {
    [TO_SOCKET] = {SOCKET_SERVICE, socket_dispatch},
    [TO_TCPIP] = {TCPIP_SERVICE, tcpip_dispatch},
    [TO_LOOPBACK] = {"loopback", netdev_dispatch},
    [TO_ETHERNET] = {"virtio-net", netdev_dispatch},
};

const struct process_page *process_page(void)
{
    static const struct process_page page = {.pid = 1};
    return &page;
}

/* Both ends of a connection have the same number here, and so the same buffer. */
long ipc_call_words(const ipc_struct_t *connection, uint64_t w0, uint64_t w1, uint64_t w2,
                    uint64_t w3)
{
    badge_t badge = (badge_t)CLIENT_PID << 32 | connection->endpoint;

    return services[connection->endpoint].handler(w0, w1, w2, w3, badge);
}

long service_connect(ipc_struct_t *connection, const char *name, uint32_t flags __unused)
{
    for (uint32_t i = 0; i < ENDPOINTS; i++) {
        if (strcmp(name, services[i].name) == 0) {
            connection->endpoint = i;
            return 0;
        }
    }
    return -ENOENT;
}

/* The table above has every server from the start, and none dies. */
long service_register(const char *name __unused, ipc_handler *handler __unused,
                      uint32_t flags __unused, const char *clients __unused)
{
    return 0;
}

long service_await(const char *name __unused)
{
    return 0;
}

const char *service_strerror(long error)
{
    return strerror((int)-error);
}

void ipc_close_connection(ipc_struct_t *connection __unused)
{
    abort();
}

void ipc_serve_closed(void (*gone)(badge_t badge) __unused)
{
    for (;;)
        usys_sleep(DEADLINE_NEVER);
}

long process_describe(uint32_t pid __unused, struct process_entry *entry __unused)
{
    return 0;
}

/* No case shares a socket or has a board. */
uint64_t secret_word(void)
{
    abort();
}

long board_prepare(void)
{
    return 0;
}

long board_accept(struct board_tie *tie __unused, badge_t badge __unused,
                  const struct board_offer *offer __unused)
{
    abort();
}

void board_announce(const struct board_tie *tie __unused, uint32_t index __unused,
                    uint32_t news __unused)
{
    abort();
}

void board_drop(struct board_tie *tie __unused, badge_t badge __unused)
{
    abort();
}

static void run_server_thread(void *start)
{
    ((void *(*)(void *))start)(NULL);
}

int server_thread_create(pthread_t *thread __unused, const pthread_attr_t *attributes __unused,
                         void *(*start)(void *), void *argument __unused)
{
    thread_start(run_server_thread, start);
    return 0;
}

static void run_server(void *start)
{
    exit(((int (*)(void))start)());
}

void system_start(void)
{
    thread_start(run_server, tcpip_main);
    pause_for(SECONDS(1));
    thread_start(run_server, socket_main);
    pause_for(SECONDS(1));
}
