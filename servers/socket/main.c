/*
 * The socket server: it stands between applications and the TCP/IP stack, and is where ownership,
 * limits, blocking, time-outs and poll live. The stack itself never waits and has only one client.
 */
#include <pthread.h>
#include <stdio.h>

#include <chcore/service.h>

#include "handler.h"

IPC_SERVER(socket, SOCKET_CALLS)

static void on_client_gone(badge_t badge)
{
    struct client *client = client_of(badge);

    lock_acquire(&server_lock);
    for (struct hold *hold = holds; hold < holds_end(); hold++) {
        if (hold->owner == client)
            hold_close(hold);
    }
    client_forget(client);
    lock_release(&server_lock);
}

static void *watcher_thread(void *unused __unused)
{
    stack_watch();
}

int main(void)
{
    pthread_t watcher;

    if (pthread_create(&watcher, NULL, watcher_thread, NULL) != 0 || board_prepare() < 0) {
        fprintf(stderr, "socket: cannot start: out of memory or threads\n");
        return 1;
    }
    long error = service_register(SOCKET_SERVICE, socket_dispatch, IPC_REPORT_CLOSED, NULL);
    if (error < 0) {
        fprintf(stderr, "socket: cannot register: %s\n", service_strerror(error));
        return 1;
    }
    /* The stack admits this process by its name, so this comes second. A failure is retried. */
    lock_acquire(&server_lock);
    stack_require();
    lock_release(&server_lock);
    ipc_serve_closed(on_client_gone);
}
